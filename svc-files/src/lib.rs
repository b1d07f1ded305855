//! Devkit's file service: file tools, commands, tasks and undo
