//! Follows the fields of a batch's object through the code, to find one that picks a sampler or a block.
//!
//! GLSL wants one such index for a whole draw, and a batch draws many objects at once. This reads tokens, not a syntax
//! tree, into a graph of what flows into what: through assignments, conditions, calls and varyings. The order of
//! statements does not count, and a struct or an array is one variable.

use std::collections::{HashMap, HashSet};

use crate::error::Error;
use crate::program::Reading;
use crate::table::Kind::{StorageBlock, UniformBlock};
use crate::token::{Class, Token};

/// Fails if one of `fields` reaches an index into an array of samplers or blocks.
pub fn check_indices(readings: &[Reading], fields: &HashSet<&str>) -> Result<(), Error> {
    let mut graph = Graph::default();
    for reading in readings {
        let arrays = reading.declarations.variables.iter().filter(|variable| {
            let is_opaque =
                variable.ty.contains("sampler") || matches!(variable.kind, UniformBlock(_) | StorageBlock(_));
            is_opaque && !variable.lengths.is_empty()
        });
        let arrays = arrays.map(|variable| variable.name).collect();
        Walk::new(&mut graph, &reading.tokens, arrays).run();
    }
    let reached = graph.reached_from(fields);
    match graph.indices.iter().find_map(|(index, array)| Some((reached.get(index)?, array))) {
        Some((field, array)) => Err(array.place.error(format!(
            "`{field}` cannot vary in a batch, as it picks an element of `{}`, which a draw may do only once; \
             split the batch by a key, or use an array texture",
            array.text
        ))),
        None => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// One name is one variable in all stages, which joins a varying's two ends.
    Global(&'a str),
    /// A local variable or an expression, numbered in the order of the text.
    Local(usize),
    /// What a function is given in one position.
    Input(&'a str, usize),
    /// What it writes to an `out` parameter in one position.
    Output(&'a str, usize),
    /// What it returns.
    Result(&'a str),
}

#[derive(Default)]
struct Graph<'a> {
    edges: HashMap<Node<'a>, Vec<Node<'a>>>,
    /// Each index into an array of samplers or blocks, with the array's name.
    indices: Vec<(Node<'a>, Token<'a>)>,
    locals: usize,
}

impl<'a> Graph<'a> {
    fn local(&mut self) -> Node<'a> {
        self.locals += 1;
        Node::Local(self.locals)
    }

    fn connect(&mut self, from: Node<'a>, to: Node<'a>) {
        self.edges.entry(from).or_default().push(to);
    }

    /// Each node that a field reaches, with that field.
    ///
    /// What one call passes to a function must not come out of its other calls. So the first round only leaves
    /// functions, and the second only enters them. A call's own arguments reach its result directly.
    fn reached_from<'f: 'a>(&self, fields: &HashSet<&'f str>) -> HashMap<Node<'a>, &'f str> {
        let mut fields: Vec<_> = fields.iter().map(|&field| (Node::Global(field), field)).collect();
        fields.sort_by_key(|&(_, field)| field);
        let mut reached: HashMap<_, _> = fields.iter().copied().collect();
        let mut found = fields;
        for is_entering in [false, true] {
            let mut next = 0;
            while let Some(&(node, field)) = found.get(next) {
                next += 1;
                for &to in self.edges.get(&node).into_iter().flatten() {
                    let is_open = match to {
                        Node::Input(..) => is_entering,
                        Node::Output(..) | Node::Result(_) => !is_entering,
                        Node::Global(_) | Node::Local(_) => true,
                    };
                    if is_open && !reached.contains_key(&to) {
                        reached.insert(to, field);
                        found.push((to, field));
                    }
                }
            }
        }
        reached
    }
}

/// A statement, or a part of one between brackets, up to its next comma.
struct Part<'a> {
    /// What the variables that are read next flow into.
    sink: Node<'a>,
    /// The variable that was named last, which an assignment would write.
    variable: Option<Node<'a>>,
    /// The value of the whole bracket.
    whole: Node<'a>,
    /// The function whose arguments or parameters the bracket holds, and the position among those.
    function: Option<&'a str>,
    position: usize,
    is_output: bool,
}

/// An `if` or a `switch`, which decides what is assigned inside it.
struct Branch<'a> {
    condition: Node<'a>,
    /// The locals up to this number were declared before it.
    earlier_locals: usize,
    /// How many scopes are open around it.
    depth: usize,
}

struct Walk<'g, 'a> {
    graph: &'g mut Graph<'a>,
    tokens: &'g [Token<'a>],
    arrays: HashSet<&'a str>,
    /// The statement, and each bracket that is open in it.
    parts: Vec<Part<'a>>,
    branches: Vec<Branch<'a>>,
    /// The locals of each name, the innermost last.
    visible: HashMap<&'a str, Vec<Node<'a>>>,
    /// The names that each open scope declares. The first scope is a function's parameters.
    scopes: Vec<Vec<&'a str>>,
    function: &'a str,
}

impl<'g, 'a> Walk<'g, 'a> {
    fn new(graph: &'g mut Graph<'a>, tokens: &'g [Token<'a>], arrays: HashSet<&'a str>) -> Self {
        let (parts, branches, visible, scopes) = (Vec::new(), Vec::new(), HashMap::new(), vec![Vec::new()]);
        Self { graph, tokens, arrays, parts, branches, visible, scopes, function: "" }
    }

    fn run(mut self) {
        self.start_statement();
        for (at, token) in self.tokens.iter().enumerate() {
            match token.text {
                "(" | "[" => self.open(at),
                ")" | "]" if self.parts.len() > 1 => {
                    self.end_part();
                    self.parts.pop();
                }
                ";" | "{" | "}" if self.parts.len() == 1 => self.end_statement(at),
                "," | ";" => {
                    self.end_part();
                    self.part().position += 1;
                    self.start_part();
                }
                "==" | "!=" | "<=" | ">=" => {}
                operator if operator.ends_with('=') || operator == "++" || operator == "--" => {
                    if let Some(variable) = self.part().variable {
                        self.assign(variable);
                    }
                }
                "return" => self.assign(Node::Result(self.function)),
                "out" | "inout" => self.part().is_output = true,
                _ if token.class == Class::Word && self.text(at.checked_sub(1)) != "." => self.word(at),
                _ => {}
            }
        }
    }

    fn text(&self, at: Option<usize>) -> &'a str {
        at.and_then(|at| self.tokens.get(at)).map_or("", |token| token.text)
    }

    fn part(&mut self) -> &mut Part<'a> {
        self.parts.last_mut().expect("the statement is never closed")
    }

    fn is_in_function_body(&self) -> bool {
        self.scopes.len() > 1
    }

    fn word(&mut self, at: usize) {
        let name = self.tokens[at].text;
        let follows_type = at > 0
            && self.tokens[at - 1].class == Class::Word
            && !matches!(self.tokens[at - 1].text, "return" | "else" | "do" | "case");
        let is_top_level = !self.is_in_function_body() && self.parts.len() == 1;
        let sink = self.part().sink;
        if self.text(Some(at + 1)) == "(" {
            if is_top_level && follows_type {
                self.function = name;
            }
            return self.graph.connect(Node::Result(name), sink);
        }
        if follows_type && !is_top_level {
            self.declare(name);
        }
        let variable = self.visible.get(name).and_then(|locals| locals.last().copied()).unwrap_or(Node::Global(name));
        self.graph.connect(variable, sink);
        self.part().variable = Some(variable);
    }

    fn declare(&mut self, name: &'a str) {
        let local = self.graph.local();
        self.visible.entry(name).or_default().push(local);
        self.scopes.last_mut().expect("the first scope is never closed").push(name);
    }

    /// Makes what is read next, and the condition of the branch around it, flow into `target`.
    fn assign(&mut self, target: Node<'a>) {
        let (value, outer) = (self.graph.local(), self.part().sink);
        self.graph.connect(value, target);
        self.graph.connect(value, outer);
        self.part().sink = value;
        if let Some(branch) = self.branches.last()
            && !matches!(target, Node::Local(number) if number > branch.earlier_locals)
        {
            self.graph.connect(branch.condition, target);
        }
    }

    fn open(&mut self, at: usize) {
        let (whole, outer) = (self.graph.local(), self.part().sink);
        self.graph.connect(whole, outer);
        let before = self.text(at.checked_sub(1));
        let is_index = self.tokens[at].text == "[";
        if is_index && self.arrays.contains(before) {
            self.graph.indices.push((whole, self.tokens[at - 1]));
        } else if matches!(before, "if" | "switch") {
            let condition = self.graph.local();
            self.graph.connect(whole, condition);
            if let Some(around) = self.branches.last() {
                self.graph.connect(around.condition, condition);
            }
            self.branches.push(Branch { condition, earlier_locals: self.graph.locals, depth: self.scopes.len() });
        }
        let function = (!is_index).then_some(before);
        self.parts.push(Part { sink: whole, variable: None, whole, function, position: 0, is_output: false });
        self.start_part();
    }

    fn start_part(&mut self) {
        let sink = self.graph.local();
        let part = self.part();
        (part.sink, part.variable, part.is_output) = (sink, None, false);
        let whole = part.whole;
        self.graph.connect(sink, whole);
    }

    /// Joins an argument, or in a function's head a parameter, to its position in the function.
    fn end_part(&mut self) {
        let &mut Part { sink, variable, function: Some(function), position, is_output, .. } = self.part() else {
            return;
        };
        let (input, output) = (Node::Input(function, position), Node::Output(function, position));
        if self.is_in_function_body() {
            self.graph.connect(sink, input);
            if let Some(argument) = variable {
                self.graph.connect(output, argument);
            }
        } else if let Some(parameter @ Node::Local(_)) = variable {
            self.graph.connect(input, parameter);
            if is_output {
                self.graph.connect(parameter, output);
            }
        }
    }

    fn start_statement(&mut self) {
        let whole = self.graph.local();
        self.parts.clear();
        self.parts.push(Part { sink: whole, variable: None, whole, function: None, position: 0, is_output: false });
    }

    fn end_statement(&mut self, at: usize) {
        self.start_statement();
        match self.tokens[at].text {
            "{" => return self.scopes.push(Vec::new()),
            "}" if self.is_in_function_body() => self.close_scope(),
            _ => {}
        }
        if !self.is_in_function_body() {
            self.close_scope();
            self.scopes.push(Vec::new());
        }
        if self.text(Some(at + 1)) != "else" {
            while self.branches.pop_if(|branch| branch.depth >= self.scopes.len()).is_some() {}
        }
    }

    fn close_scope(&mut self) {
        for name in self.scopes.pop().unwrap_or_default() {
            self.visible.entry(name).or_default().pop();
        }
    }
}
