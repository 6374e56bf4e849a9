// An MCP server on stdio with one tool, which tells the word in its environment.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'words', version: '1.0.0' });
server.registerTool('tell', { description: 'Tells the word.' }, () => ({
  content: [{ type: 'text', text: `The word is ${process.env.WORD}.` }],
}));
await server.connect(new StdioServerTransport());
