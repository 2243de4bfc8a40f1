fn main() {
    // These are embedded by macros, which cannot tell Cargo about a file that is added later.
    for folder in ["migrations", "static", "server/app/demo/data"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
