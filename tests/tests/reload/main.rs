//! Saving a shader's files relinks it. These tests have a binary of their own, because one counts the threads of the process.

mod drawing;
mod saving;
mod support;
mod watching;
