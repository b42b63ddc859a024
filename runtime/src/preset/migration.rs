//! Translates the values of an older version of the format to what means the same today.
//!
//! A value is recognised by the field that it is stored for, and not by its key. So a shipped struct is migrated
//! wherever it stands, as in a struct of the user's, and a user's field of the same name is left alone.

use crate::uniform::{Field, Schema, Setting, Type};
#[cfg(feature = "filters")]
use crate::{
    filters::temporal::{TaaSettings, UpscaleSettings},
    uniform::Uniforms,
};

/// A change in what the stored values of one field mean.
struct Migration {
    /// The first version in which values have the new meaning.
    version: u32,
    owner: &'static Schema,
    ident: &'static str,
    translate: fn(&mut Setting),
}

/// Every such change, from the oldest to the newest.
const MIGRATIONS: &[Migration] = &[
    #[cfg(feature = "filters")]
    Migration { version: 2, owner: TaaSettings::SCHEMA, ident: "white", translate: make_default_white_automatic },
    #[cfg(feature = "filters")]
    Migration { version: 2, owner: UpscaleSettings::SCHEMA, ident: "white", translate: make_default_white_automatic },
];

/// Version 1 stored a `white` of 1 for everyone who had not chosen one.
#[cfg(feature = "filters")]
fn make_default_white_automatic(white: &mut Setting) {
    if matches!(white, Setting::Float(1.0) | Setting::Int(1)) {
        *white = Setting::Float(0.0);
    }
}

/// Migrates `values`, which a preset of `version` holds for a struct with these fields, or for an array of such structs.
///
/// What does not fit the fields is left as it is, for the struct to refuse.
pub(super) fn migrate(values: &mut Setting, fields: &[Field], version: u32) {
    match values {
        Setting::List(items) => {
            for item in items {
                migrate(item, fields, version);
            }
        }
        Setting::Struct(members) => {
            for field in fields {
                migrate_field(members, field, version);
            }
        }
        _ => {}
    }
}

fn migrate_field(members: &mut [(String, Setting)], field: &Field, version: u32) {
    if let Type::Struct(schema) | Type::Block(schema, _) = field.ty.innermost()
        && let Some(value) = value_of(members, field)
    {
        migrate(value, schema.fields, version);
    }
    for migration in MIGRATIONS {
        // A field's description includes the line that declares it, so no other struct has an equal one.
        let is_about_field = migration.ident == field.ident && migration.owner.fields.contains(field);
        if is_about_field
            && version < migration.version
            && let Some(value) = value_of(members, field)
        {
            (migration.translate)(value);
        }
    }
}

fn value_of<'a>(members: &'a mut [(String, Setting)], field: &Field) -> Option<&'a mut Setting> {
    members.iter_mut().find(|(ident, _)| ident == field.ident).map(|(_, value)| value)
}
