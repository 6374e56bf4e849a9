// Writes parley.vsix, or the file that the first argument names.
import path from 'node:path';
import { packageExtension } from '../support/extension.js';
import { root } from '../support/folders.js';

console.log(await packageExtension(path.resolve(process.argv[2] ?? path.join(root, 'parley.vsix'))));
