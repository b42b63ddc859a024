//! Follows the fields of a batch's object through the code, to find one that picks a sampler or a block.
//!
//! GLSL requires such an index to be dynamically uniform, and a batch draws many objects at once. So this module builds a
//! data-flow graph straight from the tokens: an edge leads from a value to each value that it can influence through an
//! assignment, a condition, a call or a varying. The order of statements does not count, and a struct or an array is
//! one variable.

use std::collections::{HashMap, HashSet};

use crate::error::Error;
use crate::program::StageReading;
use crate::table::Kind::{StorageBlock, UniformBlock};
use crate::token::{self, Class, Token};

/// Fails if one of `fields` reaches an index into an array of samplers, images or blocks.
pub fn check_indices(readings: &[StageReading], fields: &HashSet<&str>) -> Result<(), Error> {
    let mut graph = Graph::default();
    for reading in readings {
        let arrays = reading.scanned.declarations.variables.iter().filter(|variable| {
            let is_opaque =
                crate::types::is_opaque(variable.ty) || matches!(variable.kind, UniformBlock(_) | StorageBlock(_));
            is_opaque && !variable.lengths.is_empty()
        });
        let arrays = arrays.map(|variable| variable.name).collect();
        GraphBuilder::new(&mut graph, &reading.preprocessed.tokens, arrays).run();
    }
    let reached = graph.reached_from(fields);
    for (index, array) in &graph.opaque_indices {
        if let Some(field) = reached.get(index) {
            return Err(array.place.error(format!(
                "`{field}` cannot vary in a batch, as it picks an element of `{}`, which a draw may do only once; \
             split the batch by a key, or use an array texture",
                array.text
            )));
        }
    }
    Ok(())
}

/// A value in the graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// A global variable. One name is one variable in all stages, which joins a varying's two ends.
    Global(&'a str),
    /// A local variable or an expression, numbered in the order of the text.
    Local(usize),
    /// The argument that a function is given in one position.
    Input(&'a str, usize),
    /// The value that a function writes to an `out` parameter in one position.
    Output(&'a str, usize),
    /// The value that a function returns.
    Result(&'a str),
}

#[derive(Default)]
struct Graph<'a> {
    edges: HashMap<Node<'a>, Vec<Node<'a>>>,
    /// Each index into an array of samplers or blocks, with the array's name.
    opaque_indices: Vec<(Node<'a>, Token<'a>)>,
    local_count: usize,
}

impl<'a> Graph<'a> {
    fn new_local(&mut self) -> Node<'a> {
        self.local_count += 1;
        Node::Local(self.local_count)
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
                    let may_follow = match to {
                        Node::Input(..) => is_entering,
                        Node::Output(..) | Node::Result(_) => !is_entering,
                        Node::Global(_) | Node::Local(_) => true,
                    };
                    if may_follow && !reached.contains_key(&to) {
                        reached.insert(to, field);
                        found.push((to, field));
                    }
                }
            }
        }
        reached
    }
}

/// The expression that is being read at one level of brackets: a statement, an index, or one argument of a call.
struct Operand<'a> {
    /// The node that the variables which are read next flow into.
    sink: Node<'a>,
    /// The variable that was named last, which an assignment would write.
    variable: Option<Node<'a>>,
    /// The value of the whole bracket.
    whole: Node<'a>,
    /// The function whose arguments or parameters the bracket holds.
    function: Option<&'a str>,
    /// The number of commas that came before in this bracket.
    position: usize,
    /// Whether this is an `out` or `inout` parameter.
    is_output: bool,
}

impl<'a> Operand<'a> {
    fn first_in(whole: Node<'a>, function: Option<&'a str>) -> Self {
        Self { sink: whole, variable: None, whole, function, position: 0, is_output: false }
    }
}

/// An `if` or a `switch`, which decides what is assigned inside it.
struct Branch<'a> {
    condition: Node<'a>,
    /// The locals up to this number were declared before it.
    earlier_locals: usize,
    /// How many scopes are open around it.
    depth: usize,
}

/// Reads the tokens of one stage into the graph.
struct GraphBuilder<'g, 'a> {
    graph: &'g mut Graph<'a>,
    tokens: &'g [Token<'a>],
    /// The names of the stage's arrays of samplers or blocks.
    opaque_arrays: HashSet<&'a str>,
    /// One operand for the statement, and one for each bracket that is open in it.
    operands: Vec<Operand<'a>>,
    branches: Vec<Branch<'a>>,
    /// The locals of each name, the innermost last.
    visible: HashMap<&'a str, Vec<Node<'a>>>,
    /// The names that each open scope declares. The first scope is a function's parameters.
    scopes: Vec<Vec<&'a str>>,
    /// The name of the function that is being read.
    function: &'a str,
}

impl<'g, 'a> GraphBuilder<'g, 'a> {
    fn new(graph: &'g mut Graph<'a>, tokens: &'g [Token<'a>], opaque_arrays: HashSet<&'a str>) -> Self {
        Self {
            graph,
            tokens,
            opaque_arrays,
            operands: Vec::new(),
            branches: Vec::new(),
            visible: HashMap::new(),
            scopes: vec![Vec::new()],
            function: "",
        }
    }

    fn run(mut self) {
        self.start_statement();
        for (at, token) in self.tokens.iter().enumerate() {
            match token.text {
                "(" | "[" => self.open_bracket(at),
                ")" | "]" if self.operands.len() > 1 => {
                    self.end_operand();
                    self.operands.pop();
                }
                ";" | "{" | "}" if self.operands.len() == 1 => self.end_statement(at),
                "," | ";" => {
                    self.end_operand();
                    self.operand().position += 1;
                    self.start_operand();
                }
                "==" | "!=" | "<=" | ">=" => {}
                operator if operator.ends_with('=') || operator == "++" || operator == "--" => {
                    if let Some(variable) = self.operand().variable {
                        self.assign(variable);
                    }
                }
                "return" => self.assign(Node::Result(self.function)),
                "out" | "inout" => self.operand().is_output = true,
                _ if token.class == Class::Word && self.text(at.checked_sub(1)) != "." => self.read_name(at),
                _ => {}
            }
        }
    }

    /// The text of the token at `at`, or `""` if there is none.
    fn text(&self, at: Option<usize>) -> &'a str {
        at.and_then(|at| self.tokens.get(at)).map_or("", |token| token.text)
    }

    fn operand(&mut self) -> &mut Operand<'a> {
        self.operands.last_mut().expect("the statement is never closed")
    }

    fn is_in_function_body(&self) -> bool {
        self.scopes.len() > 1
    }

    /// Reads the name of a function or a variable, which is being either declared or used.
    fn read_name(&mut self, at: usize) {
        let name = self.tokens[at].text;
        let follows_type = at > 0
            && self.tokens[at - 1].class == Class::Word
            && !token::is_keyword_before_expression(self.tokens[at - 1].text);
        let is_top_level = !self.is_in_function_body() && self.operands.len() == 1;
        let sink = self.operand().sink;
        if self.text(Some(at + 1)) == "(" {
            if is_top_level && follows_type {
                self.function = name;
            }
            self.graph.connect(Node::Result(name), sink);
            return;
        }
        if follows_type && !is_top_level {
            self.declare(name);
        }
        let variable = self.visible.get(name).and_then(|locals| locals.last().copied()).unwrap_or(Node::Global(name));
        self.graph.connect(variable, sink);
        self.operand().variable = Some(variable);
    }

    fn declare(&mut self, name: &'a str) {
        let local = self.graph.new_local();
        self.visible.entry(name).or_default().push(local);
        self.scopes.last_mut().expect("the first scope is never closed").push(name);
    }

    /// Makes what is read next, and the condition of the branch around it, flow into `target`.
    fn assign(&mut self, target: Node<'a>) {
        let value = self.graph.new_local();
        let outer = self.operand().sink;
        self.graph.connect(value, target);
        self.graph.connect(value, outer);
        self.operand().sink = value;
        // A local that is declared inside the branch does not outlive it, so the condition says nothing about that.
        if let Some(branch) = self.branches.last()
            && !matches!(target, Node::Local(number) if number > branch.earlier_locals)
        {
            self.graph.connect(branch.condition, target);
        }
    }

    /// Starts the first operand in a bracket, and notes whether the bracket holds an opaque index or a condition.
    fn open_bracket(&mut self, at: usize) {
        let whole = self.graph.new_local();
        let outer = self.operand().sink;
        self.graph.connect(whole, outer);
        let before = self.text(at.checked_sub(1));
        let is_index = self.tokens[at].text == "[";
        if is_index && self.opaque_arrays.contains(before) {
            self.graph.opaque_indices.push((whole, self.tokens[at - 1]));
        } else if matches!(before, "if" | "switch") {
            let condition = self.graph.new_local();
            self.graph.connect(whole, condition);
            if let Some(around) = self.branches.last() {
                self.graph.connect(around.condition, condition);
            }
            self.branches.push(Branch { condition, earlier_locals: self.graph.local_count, depth: self.scopes.len() });
        }
        let function = (!is_index).then_some(before);
        self.operands.push(Operand::first_in(whole, function));
        self.start_operand();
    }

    fn start_operand(&mut self) {
        let sink = self.graph.new_local();
        let operand = self.operand();
        operand.sink = sink;
        operand.variable = None;
        operand.is_output = false;
        let whole = operand.whole;
        self.graph.connect(sink, whole);
    }

    /// Joins an argument, or in a function's head a parameter, to its position in the function.
    fn end_operand(&mut self) {
        let &mut Operand { sink, variable, function: Some(function), position, is_output, .. } = self.operand() else {
            return;
        };
        let input = Node::Input(function, position);
        let output = Node::Output(function, position);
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
        let whole = self.graph.new_local();
        self.operands.clear();
        self.operands.push(Operand::first_in(whole, None));
    }

    /// Handles the `;`, `{` or `}` at `at`: opens or closes a scope, and leaves the branches that end there.
    fn end_statement(&mut self, at: usize) {
        self.start_statement();
        match self.tokens[at].text {
            "{" => {
                self.scopes.push(Vec::new());
                return;
            }
            "}" if self.is_in_function_body() => self.close_scope(),
            _ => {}
        }
        if !self.is_in_function_body() {
            // The next function starts with no parameters.
            self.close_scope();
            self.scopes.push(Vec::new());
        }
        if self.text(Some(at + 1)) != "else" {
            while self.branches.last().is_some_and(|branch| branch.depth >= self.scopes.len()) {
                self.branches.pop();
            }
        }
    }

    fn close_scope(&mut self) {
        for name in self.scopes.pop().unwrap_or_default() {
            self.visible.entry(name).or_default().pop();
        }
    }
}
