//! Saving a shader's files relinks it. This is a binary of its own, as it counts the threads of its process.

mod desk;
mod drawing;
mod saving;
mod watching;
