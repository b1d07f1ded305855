//! Confined paths, text files and transactions in Devkit's root
