//! Links, and the writes that repair them.
