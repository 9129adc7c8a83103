// Starts `rulec lsp` for rule files.
const { LanguageClient } = require("vscode-languageclient/node");

const client = new LanguageClient("rulec", { command: "rulec", args: ["lsp"] }, { documentSelector: ["rulec"] });
exports.activate = () => client.start();
exports.deactivate = () => client.stop();
