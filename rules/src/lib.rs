//! The rules that every toolguide crate shares.
