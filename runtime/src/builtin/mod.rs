//! The tools that toolguide itself serves.

pub mod guide;
