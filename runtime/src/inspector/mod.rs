//! egui widgets for any struct of uniforms, and a picture beside them.
//!
//! A widget edits a copy of its value, which is set by name only if the user changed it. So what is shown is never
//! clamped or rounded back into the struct, and every `range` and `check` is heeded.

mod controls;
#[cfg(feature = "egui_glow")]
mod view;

use egui::{CollapsingHeader, DragValue, Label, Response, TextStyle, Ui};
#[cfg(feature = "egui_glow")]
pub use view::View;

use crate::uniform::{Field, Form, Reflect, Refusal, Setting, Type};

/// A longer array is shown this many elements at a time.
const PAGE: usize = 16;

/// Shows a widget for each field, with its doc comment as the tooltip. The response tells whether a value `changed`.
///
/// A number with a `range` gets a slider, a `color` a picker, a `bool` a checkbox, and an enum a menu. Samplers are left
/// out. For a shader, pass `&mut *shader`.
pub fn inspect(ui: &mut Ui, values: &mut dyn Reflect) -> Response {
    let mut inspector = Inspector { values, edit: None };
    let id = ui.next_auto_id();
    let mut response = ui.push_id(id, |ui| ui.vertical(|ui| inspector.all(ui))).response;
    if let Some((name, setting)) = inspector.edit {
        let refusal = values.set_by_name(&name, setting).err();
        if refusal.is_none() {
            response.mark_changed();
        }
        ui.data_mut(|data| data.insert_temp(id, refusal));
        // The widgets above, and whatever was drawn before them, still show the old value.
        ui.ctx().request_repaint();
    }
    if let Some(Some(refusal)) = ui.data(|data| data.get_temp::<Option<Refusal>>(id)) {
        ui.colored_label(ui.visuals().error_fg_color, refusal.to_string());
    }
    response
}

struct Inspector<'a> {
    values: &'a dyn Reflect,
    edit: Option<(String, Setting)>,
}

/// A field, or an element of one.
struct Part<'a> {
    name: String,
    label: String,
    /// With the type and form of the part.
    field: Field<'a>,
}

impl<'a> Part<'a> {
    fn fields(outer: &str, fields: &[Field<'a>]) -> Vec<Self> {
        let shown = fields.iter().filter(|field| !matches!(field.ty.innermost(), Type::Sampler(_)));
        shown
            .flat_map(|&field| {
                let name = if outer.is_empty() { field.ident.to_owned() } else { format!("{outer}.{}", field.ident) };
                match (field.ty, field.form) {
                    (Type::Struct(schema), Form::Plain) if field.flatten => Self::fields(&name, schema.fields),
                    _ if !field.label.is_empty() => vec![Self { name, label: field.label.to_owned(), field }],
                    _ => vec![Self { name, label: field.ident.replace('_', " "), field }],
                }
            })
            .collect()
    }

    fn element(&self, ty: &Type, index: usize) -> Self {
        let field = Field { ty: *ty, form: *self.field.form.element(), ..self.field };
        Self { name: format!("{}[{index}]", self.name), label: format!("[{index}]"), field }
    }
}

impl Inspector<'_> {
    fn all(&mut self, ui: &mut Ui) {
        self.parts(ui, &Part::fields("", &self.values.describe()));
    }

    fn parts(&mut self, ui: &mut Ui, parts: &[Part]) {
        let font = TextStyle::Body.resolve(ui.style());
        let width =
            |part: &Part| ui.painter().layout_no_wrap(part.label.clone(), font.clone(), Default::default()).size().x;
        let label_width = parts.iter().map(width).fold(1.9 * ui.spacing().interact_size.x, f32::max).ceil();
        for part in parts {
            ui.push_id(&part.name, |ui| self.part(ui, part, label_width));
        }
    }

    fn part(&mut self, ui: &mut Ui, part: &Part, label_width: f32) {
        let Part { name, label, field } = part;
        let (is_option, is_leaf) = (matches!(field.form, Form::Option(_)), matches!(field.ty, Type::Numeric(_)));
        // A struct or an array is not copied until it is unfolded.
        let mut setting = (is_option || is_leaf).then(|| self.values.get_by_name(name).ok()).flatten();
        let mut is_some = !matches!(setting, Some(Setting::None));
        if let Some(setting) = &mut setting {
            let row = ui.horizontal_top(|ui| {
                let mut hovered = ui
                    .horizontal(|ui| {
                        ui.set_width(label_width);
                        ui.add(Label::new(label).selectable(false).extend())
                    })
                    .inner;
                if is_option && ui.checkbox(&mut is_some, ()).changed() {
                    let initial = Setting::initial(&field.ty, &field.form, field.range);
                    self.edit = Some((name.clone(), if is_some { initial } else { Setting::None }));
                } else if is_leaf && is_some {
                    let before = controls::bits(setting);
                    hovered |= controls::show(ui, field, setting);
                    if controls::bits(setting) != before {
                        self.edit = Some((name.clone(), setting.clone()));
                    }
                }
                hovered
            });
            explain(row.inner, field.doc);
        }
        if is_some && !is_leaf {
            let is_open = matches!(field.ty, Type::Struct(_) | Type::Block(..));
            let folded = CollapsingHeader::new(label).default_open(is_open).show(ui, |ui| match field.ty {
                Type::Struct(schema) | Type::Block(schema, _) => self.parts(ui, &Part::fields(name, schema.fields)),
                Type::Array(element, length) => self.elements(ui, part, element, length),
                Type::Numeric(_) | Type::Sampler(_) => {}
            });
            explain(folded.header_response, field.doc);
        }
    }

    fn elements(&mut self, ui: &mut Ui, array: &Part, element: &Type, length: Option<usize>) {
        let length = length.unwrap_or_else(|| self.length_of_vec(ui, array, element));
        let last_start = length.saturating_sub(PAGE);
        let id = ui.scope_id().with("first");
        let mut first = ui.data(|data| data.get_temp(id)).unwrap_or(0).min(last_start);
        if last_start > 0 {
            ui.add(DragValue::new(&mut first).range(0..=last_start).prefix("from ").suffix(format!(" of {length}")));
            ui.data_mut(|data| data.insert_temp(id, first));
        }
        let parts: Vec<_> = (first..length).take(PAGE).map(|index| array.element(element, index)).collect();
        self.parts(ui, &parts);
    }

    /// Shows the buttons that change it.
    fn length_of_vec(&mut self, ui: &mut Ui, Part { name, field, .. }: &Part, element: &Type) -> usize {
        let Ok(Setting::List(mut items)) = self.values.get_by_name(name) else { return 0 };
        let length = items.len();
        ui.horizontal(|ui| {
            if ui.button("Add").clicked() {
                items.push(Setting::initial(element, field.form.element(), field.range));
            }
            if ui.add_enabled(length > 0, egui::Button::new("Remove last")).clicked() {
                items.pop();
            }
        });
        if items.len() != length {
            self.edit = Some((name.clone(), Setting::List(items)));
        }
        length
    }
}

/// Gives a widget a doc comment as its tooltip, without the line breaks that only served the source's width.
fn explain(response: Response, doc: &str) {
    if !doc.is_empty() {
        response.on_hover_ui(|ui| doc.split("\n\n").for_each(|paragraph| _ = ui.label(paragraph.replace('\n', " "))));
    }
}
