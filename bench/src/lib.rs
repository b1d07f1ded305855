//! Devkit's benchmarks
