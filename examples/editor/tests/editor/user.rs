//! A simulated user of `inspect`'s widgets, with no window. It finds widgets as a screen reader does, and sends events.

use eframe::egui::{
    Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Response, Ui,
    accesskit::{Node, Role},
    pos2, vec2,
};
use uniformly::{Reflect, inspect};

pub struct User<T> {
    pub values: T,
    /// How many frames have reported a change.
    pub changes: usize,
    show: fn(&mut Ui, &mut T) -> Response,
    context: Context,
    nodes: Vec<Node>,
    time: f64,
}

impl<T: Reflect> User<T> {
    pub fn new(values: T) -> Self {
        Self::of(values, |ui, values| inspect(ui, values))
    }
}

impl<T> User<T> {
    /// A user of the widgets that `show` makes.
    pub fn of(values: T, show: fn(&mut Ui, &mut T) -> Response) -> Self {
        let context = Context::default();
        context.enable_accesskit();
        let mut user = Self { values, changes: 0, show, context, nodes: Vec::new(), time: 0.0 };
        user.wait();
        user
    }

    /// Runs one frame with these events, and records its widgets.
    pub fn send(&mut self, events: Vec<Event>) {
        self.time += 0.05;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(800.0, 1600.0)));
        let input = RawInput { events, screen_rect, time: Some(self.time), ..RawInput::default() };
        let mut output = self.context.run_ui(input, |ui| {
            let response = (self.show)(ui, &mut self.values);
            if response.changed() {
                self.changes += 1;
            }
        });
        output.textures_delta.clear();
        let nodes = output.platform_output.accesskit_update.take().unwrap().nodes;
        self.nodes = nodes.into_iter().map(|(_, node)| node).filter(|node| node.bounds().is_some()).collect();
    }

    /// Lets animations end, and tooltips open.
    pub fn wait(&mut self) {
        for _ in 0..4 {
            self.time += 1.0;
            self.send(Vec::new());
        }
    }

    pub fn texts(&self) -> Vec<&str> {
        self.nodes.iter().filter_map(text).collect()
    }

    /// The rectangle of the widget that shows this text.
    #[track_caller]
    pub fn find(&self, wanted: &str) -> Rect {
        let found = self.nodes.iter().find(|node| text(node) == Some(wanted));
        bounds(found.unwrap_or_else(|| panic!("no {wanted:?} among {:?}", self.texts())))
    }

    /// All widgets of a kind, from the top left.
    pub fn all(&self, role: Role) -> Vec<Rect> {
        let mut found: Vec<_> = self.nodes.iter().filter(|node| node.role() == role).map(bounds).collect();
        found.sort_by_key(|rect| (rect.center().y as i32 / 8, rect.left() as i32));
        found
    }

    /// The widgets of a kind in the row of a label.
    #[track_caller]
    pub fn beside(&self, label: &str, role: Role) -> Vec<Rect> {
        let row = self.find(label).center().y;
        self.all(role).into_iter().filter(|rect| rect.y_range().contains(row)).collect()
    }

    pub fn point(&mut self, at: Pos2) {
        self.send(vec![Event::PointerMoved(at)]);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        for (pos, pressed) in [(from, true), (to, false)] {
            self.point(pos);
            self.send(vec![Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            }]);
        }
        self.wait();
    }

    pub fn click(&mut self, widget: Rect) {
        self.drag(widget.center(), widget.center());
    }

    pub fn press(&mut self, key: Key) {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
        self.send(vec![event(true), event(false)]);
        self.send(Vec::new());
    }

    pub fn type_into(&mut self, widget: Rect, text: &str) {
        self.click(widget);
        self.send(vec![Event::Text(text.into())]);
        self.press(Key::Enter);
    }
}

fn text(node: &Node) -> Option<&str> {
    node.label().or(node.value().filter(|_| node.role() == Role::Label))
}

fn bounds(node: &Node) -> Rect {
    let bounds = node.bounds().unwrap();
    Rect::from_min_max(pos2(bounds.x0 as f32, bounds.y0 as f32), pos2(bounds.x1 as f32, bounds.y1 as f32))
}
