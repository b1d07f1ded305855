//! Work across documents.
