export { default } from '@/app/s/page';
