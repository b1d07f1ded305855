//! Compiles every `.proto` file under `devkit/`, with no need for protoc.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use prost::Message;
use protox::prost_reflect::prost_types::FileDescriptorSet;
use protox::prost_reflect::prost_types::method_options::IdempotencyLevel;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=devkit");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let descriptors = protox::compile(files_below(Path::new("devkit"))?, ["."])?;
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    fs::write(
        out.join("methods.rs"),
        format!("{:?}", methods(&descriptors)),
    )?;
    println!(
        "cargo::rustc-env=PROTOS_HASH={:016x}",
        hash(descriptors.clone())
    );
    tonic_prost_build::configure()
        .build_transport(false)
        .compile_fds(descriptors)?;
    Ok(())
}

/// Comments do not count, since they change nothing on the wire.
fn hash(mut descriptors: FileDescriptorSet) -> u64 {
    for file in &mut descriptors.file {
        file.source_code_info = None;
    }
    xxhash_rust::xxh3::xxh3_64(&descriptors.encode_to_vec())
}

fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_below(&path)?);
        } else if path
            .extension()
            .is_some_and(|extension| extension == "proto")
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// Each method's full name, and whether it is free of side effects.
fn methods(descriptors: &FileDescriptorSet) -> Vec<(String, bool)> {
    let mut methods = Vec::new();
    for file in &descriptors.file {
        for service in &file.service {
            for method in &service.method {
                let level = method
                    .options
                    .as_ref()
                    .map(|options| options.idempotency_level());
                let name = format!("{}.{}/{}", file.package(), service.name(), method.name());
                methods.push((name, level == Some(IdempotencyLevel::NoSideEffects)));
            }
        }
    }
    methods
}
