export const PSEUDONYMS_NOTICE = 'Names, public addresses, MACs and ids are pseudonyms, in commands too.';
