//! Starting and stopping.

pub mod signals;
