// Installed beside Parley in the test editor only. It connects to the test's socket and runs what the test sends.
const net = require('node:net');
const readline = require('node:readline');
const vm = require('node:vm');
const vscode = require('vscode');

exports.activate = () => {
  globalThis.foldersAtStart = vscode.workspace.workspaceFolders?.length;
  const socket = net.connect(process.env.PARLEY_PROBE).on('error', () => {});
  readline.createInterface({ input: socket }).on('line', async (line) => {
    const { id, source, argument } = JSON.parse(line);
    try {
      const result = await vm.runInThisContext(`(${source})`)(vscode, argument);
      socket.write(`${JSON.stringify({ id, result })}\n`);
    } catch (error) {
      socket.write(`${JSON.stringify({ id, error: error.stack ?? String(error) })}\n`);
    }
  });
};
