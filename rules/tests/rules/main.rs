//! The rules, through their public interface.

mod budget;
mod descriptions;
mod keys;
mod plain;
mod receipt;
mod uris;
