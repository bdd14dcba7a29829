export { serviceOn, serviceStep } from './installation';
export { carryOnAlone } from './one-member';
