use std::{fs, io};

use toolguide::mcp_tool;

#[mcp_tool(
    description = "Lists the largest files of a folder, largest first. Subfolders are not entered. \
                   <<GUIDE>> Each line is a size in bytes and a name. The size is the file's \
                   length, which for a sparse or compressed file is more than it takes on disk. \
                   Symbolic links are skipped.",
    head_says = ["Subfolders are not entered"],
    read_only
)]
fn largest_files(
    /// Folder to read. <<GUIDE>> A relative path starts at the server's working folder.
    folder: &str,
    /// Most files to return.
    #[arg(default = 20, min = 1, max = 100)]
    limit: usize,
) -> io::Result<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let metadata = entry.metadata()?;
        if metadata.is_file() {
            files.push((metadata.len(), entry.file_name()));
        }
    }
    files.sort_by(|a, b| b.cmp(a));
    let lines = files.iter().take(limit);
    Ok(lines
        .map(|(size, name)| format!("{size} {name:?}\n"))
        .collect())
}
