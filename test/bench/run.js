import { bootstrap } from '../tools/bootstrap.js';

bootstrap('test/bench/main.js');
