//! Devkit's Markdown service: sections, front matter, search and links
