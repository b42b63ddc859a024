//! The widgets of one scalar, vector, matrix or enum.

use std::ops::RangeInclusive;

use egui::{ComboBox, DragValue, Response, Slider, SliderClamping, Ui};

use super::add_tooltip;
use crate::uniform::{Field, Form, Range, Scalar, Setting, Type, Variant};

/// Shows the widgets for `setting`, and changes only the components that the user changes.
pub(super) fn show(ui: &mut Ui, field: &Field, setting: &mut Setting) -> Response {
    let Type::Numeric(numeric) = field.ty else { return ui.response() };
    let editor = ComponentEditor { scalar: numeric.scalar(), range: field.range };
    let widget = if editor.suits_slider() { Widget::Slider } else { Widget::DragValue };
    let shown = match (setting, field.form.required()) {
        (Setting::Variant(chosen), Form::Enum(variants)) => return show_menu(ui, variants, chosen),
        (Setting::List(channels), _) if field.color => ui.horizontal_wrapped(|ui| {
            let picker = show_color_picker(ui, editor, channels);
            picker | editor.show_all(ui, channels, Widget::DragValue)
        }),
        (Setting::List(columns), _) if numeric.columns() > 1 => {
            ui.horizontal_top(|ui| show_matrix(ui, editor, columns))
        }
        (Setting::List(components), _) => match widget {
            Widget::Slider => ui.vertical(|ui| editor.show_all(ui, components, widget)),
            Widget::DragValue => ui.horizontal(|ui| editor.show_all(ui, components, widget)),
        },
        (scalar, _) => ui.horizontal(|ui| editor.show(ui, scalar, widget)),
    };
    shown.inner
}

fn show_menu(ui: &mut Ui, variants: &[Variant], chosen: &mut String) -> Response {
    let menu = ComboBox::from_id_salt("menu").selected_text(chosen.clone()).show_ui(ui, |ui| {
        for Variant { name, doc, .. } in variants {
            add_tooltip(ui.selectable_value(chosen, name.to_string(), &**name), doc);
        }
    });
    menu.response
}

fn show_matrix(ui: &mut Ui, editor: ComponentEditor, columns: &mut [Setting]) -> Response {
    let mut responses = Vec::new();
    for column in columns {
        if let Setting::List(rows) = column {
            responses.push(ui.vertical(|ui| editor.show_all(ui, rows, Widget::DragValue)).inner);
        }
    }
    union_of(ui, responses)
}

/// Shows the channels without conversion, as a plain window would show them.
///
/// egui's picker holds only bytes, so the channels are written only when those bytes change.
fn show_color_picker(ui: &mut Ui, editor: ComponentEditor, channels: &mut [Setting]) -> Response {
    let byte = |index| match channels.get(index) {
        Some(Setting::Float(channel)) => (channel * 255.0).round() as u8,
        _ => 0,
    };
    let before = [0, 1, 2].map(byte);
    let mut picked = before;
    let response = ui.color_edit_button_srgb(&mut picked);
    if response.changed() && picked != before {
        let (least, most) = editor.bounds().into_inner();
        for (channel, byte) in channels.iter_mut().zip(picked) {
            // Three decimals tell any two bytes apart, and fit the box beside the picker.
            let rounded = (f64::from(byte) / 0.255).round() / 1000.0;
            *channel = Setting::Float(rounded.max(least).min(most) as f32);
        }
    }
    response
}

/// One response for a group of widgets.
fn union_of(ui: &Ui, responses: Vec<Response>) -> Response {
    responses.into_iter().reduce(|all, next| all | next).unwrap_or_else(|| ui.response())
}

/// The widget for a number. A `bool` always gets a checkbox.
#[derive(Clone, Copy, PartialEq)]
enum Widget {
    Slider,
    DragValue,
}

/// Shows the components of one field, which all have the same type and range.
#[derive(Clone, Copy)]
struct ComponentEditor {
    scalar: Scalar,
    range: Option<Range>,
}

impl ComponentEditor {
    /// A slider needs both ends.
    fn suits_slider(self) -> bool {
        self.scalar != Scalar::Bool && self.range.is_some_and(|range| (range.end - range.start).is_finite())
    }

    /// The least and the greatest value that the type and the range allow.
    fn bounds(self) -> RangeInclusive<f64> {
        let unbounded = Range { start: f64::NEG_INFINITY, end: f64::INFINITY, inclusive: true };
        let Range { start, end, inclusive } = self.range.unwrap_or(unbounded);
        if self.scalar == Scalar::Float {
            let end = if inclusive { end as f32 } else { (end as f32).next_down() };
            return (start as f32).max(f32::MIN).into()..=end.min(f32::MAX).into();
        }
        let (least, most) =
            if self.scalar == Scalar::Int { (i32::MIN.into(), i32::MAX.into()) } else { (0.0, u32::MAX.into()) };
        let end = if inclusive { end.floor() } else { end.ceil() - 1.0 };
        start.ceil().max(least)..=end.min(most)
    }

    fn show_all(self, ui: &mut Ui, components: &mut [Setting], widget: Widget) -> Response {
        let mut responses = Vec::new();
        for component in components {
            responses.push(self.show(ui, component, widget));
        }
        union_of(ui, responses)
    }

    fn show(self, ui: &mut Ui, component: &mut Setting, widget: Widget) -> Response {
        let before = match component {
            Setting::Bool(flag) => return ui.checkbox(flag, ()),
            Setting::Int(int) => *int as f64,
            Setting::Float(float) => (*float).into(),
            _ => return ui.response(),
        };
        let is_float = self.scalar == Scalar::Float;
        let format =
            move |number: f64, _| if is_float { format!("{:?}", number as f32) } else { format!("{number:.0}") };
        // egui parses and clamps the text whenever the box loses the focus, so text that was not edited must not parse.
        let parse = move |typed: &str| {
            typed.trim().parse().ok().filter(|number: &f64| number.is_finite() && typed != format(before, 0..=0))
        };

        let bounds = self.bounds();
        let mut number = before;
        // A slider would turn a NaN into its upper bound.
        let response = if widget == Widget::Slider && before.is_finite() {
            let spans_decades = *bounds.start() > 0.0 && bounds.end() / bounds.start() >= 100.0;
            let slider = Slider::new(&mut number, bounds).clamping(SliderClamping::Edits).logarithmic(spans_decades);
            let slider = if is_float { slider } else { slider.integer() };
            ui.add(slider.custom_formatter(format).custom_parser(parse))
        } else {
            let speed = if is_float { 0.005 * before.abs().max(1.0) } else { 0.25 };
            let drag = DragValue::new(&mut number).range(bounds).clamp_existing_to_range(false).speed(speed);
            let drag = if is_float { drag } else { drag.fixed_decimals(0) };
            ui.add(drag.custom_formatter(format).custom_parser(parse))
        };
        if number.is_finite() && number != before {
            *component = if is_float { Setting::Float(number as f32) } else { Setting::Int(number.round() as i64) };
        }
        response
    }
}
