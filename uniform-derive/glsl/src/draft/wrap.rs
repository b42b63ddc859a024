//! Makes the statements that rewrites have added run around the user's code.

use super::{Draft, Section};
use crate::stage::Stage;

impl Draft {
    pub(super) fn place_statements(&mut self) {
        let before_main = self.added_lines(Section::BeforeMain).join(" ");
        let each_vertex = self.added_lines(Section::EachVertex).join(" ");
        match self.stage {
            Stage::TessControl => self.start_main_with(&before_main),
            Stage::Geometry => {
                self.wrap_emits(&each_vertex);
                self.wrap_main(&before_main, "");
            }
            Stage::Fragment | Stage::Compute => {
                let after_main = self.added_lines(Section::AfterMain).join(" ");
                self.wrap_main(&before_main, &after_main);
            }
            _ => self.wrap_main(&before_main, &each_vertex),
        }
    }

    /// Renames the user's `main`, and adds one that runs it between the statements.
    fn wrap_main(&mut self, before: &str, after: &str) {
        if before.is_empty() && after.is_empty() {
            return;
        }
        let inner = format!("{}main", self.prefix);
        let has_main =
            self.rewrite_code(|token| (token.text() == "main" && token.has_arguments()).then(|| inner.clone()));
        // Without a `main`, the driver's own complaint is the clearest.
        if has_main {
            self.append(&format!("void main() {{ {before} {inner}(); {after} }}"));
        }
    }

    /// Calls the statements from inside the user's `main`. A tessellation control stage may have `barrier()` only in
    /// `main` itself, which therefore cannot be renamed.
    fn start_main_with(&mut self, statements: &str) {
        if statements.is_empty() {
            return;
        }
        // A macro's brace may open other blocks too.
        self.expand_macros();
        let start = self.define_function("start", statements);
        self.rewrite_code(|token| {
            let name_distance = if token.before(2) == "void" { 4 } else { 3 };
            (token.text() == "{" && token.before(name_distance) == "main").then(|| format!("{{ {start}();"))
        });
    }

    /// Runs the statements before each vertex that a geometry stage emits.
    fn wrap_emits(&mut self, statements: &str) {
        if statements.is_empty() {
            return;
        }
        let finish = self.define_function("finish_vertex", statements);
        // GLSL leaves the outputs undefined after `EmitVertex`, but drivers keep them, and shaders rely on that.
        let position = format!("{}position", self.prefix);
        let body = format!("highp vec4 {position} = gl_Position; {finish}(); EmitVertex(); gl_Position = {position};");
        let emit = self.define_function("EmitVertex", &body);
        self.rewrite_code(|token| match token.text() {
            "EmitVertex" if token.has_arguments() => Some(emit.clone()),
            // The stream must be a constant, and so cannot be a parameter of ours.
            "EmitStreamVertex" if token.has_arguments() => Some(format!("{finish}(), EmitStreamVertex")),
            _ => None,
        });
    }

    /// Adds a function that the user's code can call, and whose body sees all the user's globals. Returns its name.
    fn define_function(&mut self, stem: &str, body: &str) -> String {
        let name = format!("{}{stem}", self.prefix);
        self.declare(&format!("void {name}();"));
        self.append(&format!("void {name}() {{ {body} }}"));
        name
    }
}
