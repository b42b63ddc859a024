//! What the compiler accepts and refuses. `TRYBUILD=overwrite` writes the snapshots in `refused/` again.

mod accepted;
mod fixtures;
mod instantiated;
mod rebuild;
mod refused;
mod scratch;
