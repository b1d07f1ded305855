//! An MCP server with precise, cheap and safe tools for Markdown, files, commands, tasks and the web
