fn main() {
    // These are embedded by macros, which cannot tell Cargo about a file that is added later.
    for folder in ["migrations", "static", "server/app/demo/data"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    if std::env::var_os("CARGO_FEATURE_PORTABLE").is_some() {
        // The old kind of path also holds for what those libraries load in turn.
        println!("cargo::rustc-link-arg-bins=-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib/vigie");
    }
}
