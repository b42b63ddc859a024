//! All the tests of this crate, in one binary so that they link once.

mod declarations;
mod drivers;
mod exercise;
mod includes;
mod limits;
mod mutation;
mod oracle;
mod preprocessor;
mod support;
mod text;
