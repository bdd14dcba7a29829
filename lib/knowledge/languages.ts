/** How glibc's catalogues word ENOENT. An error in other words proves neither that a file is there, nor that it is not. */
const NO_SUCH_FILE_WORDS = [
  'No such file or directory',
  'Datei oder Verzeichnis nicht gefunden',
  'Aucun fichier ou dossier de ce type',
  'No existe el fichero o el directorio',
  'File o directory non esistente',
  'Ficheiro ou pasta inexistente',
  'Arquivo ou diretório inexistente',
  'Bestand of map bestaat niet',
  'Nie ma takiego pliku ani katalogu',
  'Adresář nebo soubor neexistuje',
  'Нет такого файла или каталога',
  'Немає такого файла або каталогу',
  'Böyle bir dosya ya da dizin yok',
  'Filen eller katalogen finns inte',
  'そのようなファイルやディレクトリはありません',
  '그런 파일이나 디렉터리가 없습니다',
  '没有那个文件或目录',
  '沒有此一檔案或目錄',
  'Không có tập tin hoặc thư mục như vậy',
];

/** For use in a pattern. */
export const NO_SUCH_FILE = `(?:${NO_SUCH_FILE_WORDS.join('|')})`;
