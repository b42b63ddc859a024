//! The manual's page on live editing, whose Rust needs eframe and so runs as doctests here. The editor is `main.rs`.

#![cfg(doctest)]
#![doc = include_str!("../../../docs/live-editing.md")]
