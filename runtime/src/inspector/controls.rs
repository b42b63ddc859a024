//! The widgets of one scalar, vector, matrix or enum.

use std::ops::RangeInclusive;

use egui::{ComboBox, DragValue, Response, Slider, SliderClamping, Ui};

use super::explain;
use crate::uniform::{Field, Form, Range, Scalar, Setting, Type, Variant};

/// Shows the widgets for `setting`, which changes only where the user changes it.
pub(super) fn show(ui: &mut Ui, field: &Field, setting: &mut Setting) -> Response {
    let Type::Numeric(numeric) = field.ty else { return ui.response() };
    let number = Number { scalar: numeric.scalar(), range: field.range };
    let shown = match (setting, field.form.required()) {
        (Setting::Variant(chosen), Form::Enum(variants)) => return menu(ui, variants, chosen),
        (Setting::List(channels), _) if field.color => ui.horizontal_wrapped(|ui| {
            let picker = picker(ui, number, channels);
            channels.iter_mut().fold(picker, |all, channel| all | number.show(ui, channel, false))
        }),
        (Setting::List(columns), _) if numeric.columns() > 1 => ui.horizontal_top(|ui| {
            let column = |column: &mut Setting| match column {
                Setting::List(rows) => ui.vertical(|ui| number.show_all(ui, rows, false)).inner,
                _ => ui.response(),
            };
            columns.iter_mut().map(column).reduce(|all, next| all | next).unwrap_or_else(|| ui.response())
        }),
        (Setting::List(components), _) if number.has_slider() => {
            ui.vertical(|ui| number.show_all(ui, components, true))
        }
        (Setting::List(components), _) => ui.horizontal(|ui| number.show_all(ui, components, false)),
        (single, _) => ui.horizontal(|ui| number.show(ui, single, number.has_slider())),
    };
    shown.inner
}

/// A copy to compare by, in which a NaN equals itself.
pub(super) fn bits(setting: &Setting) -> Setting {
    match setting {
        Setting::Float(float) => Setting::Int(float.to_bits().into()),
        Setting::List(items) => Setting::List(items.iter().map(bits).collect()),
        other => other.clone(),
    }
}

fn menu(ui: &mut Ui, variants: &[Variant], chosen: &mut String) -> Response {
    let menu = ComboBox::from_id_salt("menu").selected_text(chosen.clone()).show_ui(ui, |ui| {
        for Variant { name, doc, .. } in variants {
            explain(ui.selectable_value(chosen, name.to_string(), &**name), doc);
        }
    });
    menu.response
}

/// Shows the numbers as they are, as the window would. It holds only bytes, so it writes only when those change.
fn picker(ui: &mut Ui, number: Number, channels: &mut [Setting]) -> Response {
    let byte = |index| match channels.get(index) {
        Some(Setting::Float(channel)) => (channel * 255.0).round() as u8,
        _ => 0,
    };
    let before = [0, 1, 2].map(byte);
    let mut picked = before;
    let response = ui.color_edit_button_srgb(&mut picked);
    if response.changed() && picked != before {
        let (least, most) = number.bounds().into_inner();
        for (channel, byte) in channels.iter_mut().zip(picked) {
            // Three decimals tell any two bytes apart, and fit the box beside the picker.
            let short = (f64::from(byte) / 0.255).round() / 1000.0;
            *channel = Setting::Float(short.max(least).min(most) as f32);
        }
    }
    response
}

#[derive(Clone, Copy)]
struct Number {
    scalar: Scalar,
    range: Option<Range>,
}

impl Number {
    fn has_slider(self) -> bool {
        self.scalar != Scalar::Bool && self.range.is_some_and(|range| (range.end - range.start).is_finite())
    }

    /// The least and the greatest value that the type and the range allow.
    fn bounds(self) -> RangeInclusive<f64> {
        let open = Range { start: f64::NEG_INFINITY, end: f64::INFINITY, inclusive: true };
        let Range { start, end, inclusive } = self.range.unwrap_or(open);
        if self.scalar == Scalar::Float {
            let end = if inclusive { end as f32 } else { (end as f32).next_down() };
            return (start as f32).max(f32::MIN).into()..=end.min(f32::MAX).into();
        }
        let (least, most) =
            if self.scalar == Scalar::Int { (i32::MIN.into(), i32::MAX.into()) } else { (0.0, u32::MAX.into()) };
        start.ceil().max(least)..=if inclusive { end.floor() } else { end.ceil() - 1.0 }.min(most)
    }

    fn show_all(self, ui: &mut Ui, components: &mut [Setting], as_sliders: bool) -> Response {
        let shown = components.iter_mut().map(|component| self.show(ui, component, as_sliders));
        shown.reduce(|all, next| all | next).unwrap_or_else(|| ui.response())
    }

    fn show(self, ui: &mut Ui, setting: &mut Setting, as_slider: bool) -> Response {
        let (before, is_float) = match setting {
            Setting::Bool(flag) => return ui.checkbox(flag, ()),
            Setting::Int(int) => (*int as f64, false),
            Setting::Float(float) => ((*float).into(), true),
            _ => return ui.response(),
        };
        let text = move |number: f64, _| if is_float { format!("{:?}", number as f32) } else { format!("{number:.0}") };
        // egui reads the text back, and clamps it, whenever the box loses the focus.
        let read = move |typed: &str| {
            typed.trim().parse().ok().filter(|number: &f64| number.is_finite() && typed != text(before, 0..=0))
        };
        let (mut number, bounds) = (before, self.bounds());
        // A slider would turn a NaN into its upper bound.
        let response = if as_slider && before.is_finite() {
            let spans_decades = *bounds.start() > 0.0 && bounds.end() / bounds.start() >= 100.0;
            let slider = Slider::new(&mut number, bounds).clamping(SliderClamping::Edits).logarithmic(spans_decades);
            ui.add(if is_float { slider } else { slider.integer() }.custom_formatter(text).custom_parser(read))
        } else {
            let speed = if is_float { 0.005 * before.abs().max(1.0) } else { 0.25 };
            let drag = DragValue::new(&mut number).range(bounds).clamp_existing_to_range(false);
            let drag = drag.speed(speed);
            ui.add(if is_float { drag } else { drag.fixed_decimals(0) }.custom_formatter(text).custom_parser(read))
        };
        if number.is_finite() && number != before {
            *setting = if is_float { Setting::Float(number as f32) } else { Setting::Int(number.round() as i64) };
        }
        response
    }
}
