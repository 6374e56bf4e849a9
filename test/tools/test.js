import { bootstrap } from './bootstrap.js';

bootstrap('test/tools/suites.js');
