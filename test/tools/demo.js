import { bootstrap } from './bootstrap.js';

bootstrap('test/demo/open.js');
