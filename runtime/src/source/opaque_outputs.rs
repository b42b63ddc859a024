//! The rewrite that gives an alpha of 1 to each output of floats that has none.
//!
//! The APIs leave undefined what an `out vec3` writes to a texture's alpha, and Mesa writes 0. So the user's variable
//! becomes a plain one, and a `vec4` of ours takes its qualifiers and gets its value after `main`.

use uniform_glsl::{Draft, Stage, TokenAt};

use super::as_compute::varying_declarations;

/// Each type without alpha, and the further arguments that make a `vec4` of it.
const FILLINGS: [(&str, &str); 3] = [("float", "0.0, 0.0, 1.0"), ("vec2", "0.0, 1.0"), ("vec3", "1.0")];

pub(super) fn make_outputs_opaque(stages: &mut [Draft]) {
    let Some(stage) = stages.iter_mut().find(|stage| stage.stage == Stage::Fragment) else { return };
    if stage.outputs().iter().all(|output| filling_of(&output.ty).is_none()) {
        return;
    }
    let tokens: Vec<String> = stage.code().map(|token| token.text().to_owned()).collect();
    let tokens: Vec<&str> = tokens.iter().map(String::as_str).collect();
    // A replacement adds tokens, which would move the declarations after it.
    for declaration in varying_declarations(&tokens).into_iter().rev() {
        // Outputs that have a `component` share their location, and so cannot grow.
        if tokens[declaration.clone()].contains(&"out") && !tokens[declaration.clone()].contains(&"component") {
            widen(stage, &tokens[..declaration.end], declaration.start);
        }
    }
}

fn filling_of(ty: &str) -> Option<&'static str> {
    FILLINGS.iter().find(|(known, _)| *known == ty).map(|(_, filling)| *filling)
}

/// Turns the `out vec3 a, b` that runs from `start` to the end of `tokens` into `out vec4 ours_a, ours_b; vec3 a, b`.
fn widen(stage: &mut Draft, tokens: &[&str], start: usize) {
    let Some((at, filling)) = (start..tokens.len()).find_map(|at| Some((at, filling_of(tokens[at])?))) else { return };
    let mut declarators: Vec<String> = tokens[at + 1..].iter().map(|&token| token.to_owned()).collect();
    let mut stand_ins = Vec::new();
    for (index, output) in stage.outputs().iter().enumerate() {
        let Some(place) = declarators.iter().position(|token| *token == output.name) else { continue };
        // Only an output can be declared invariant, and a built-in one has its own type.
        let is_invariant = stage.code().any(|token| token.text() == "invariant" && token.after(1) == output.name);
        if is_invariant || output.name.starts_with("gl_") {
            return;
        }
        declarators[place] = format!("{}opaque{index}", stage.prefix);
        let is_array = declarators[0] == "[" || declarators.get(place + 1).is_some_and(|next| next == "[");
        stand_ins.push((index, declarators[place].clone(), is_array));
    }
    if stand_ins.is_empty() {
        return;
    }

    for (index, stand_in, is_array) in stand_ins {
        let output = stage.outputs()[index].clone();
        // An output that the code leaves alone must leave its texture alone.
        if is_used(stage.code().skip(tokens.len()), &output.name) {
            for element in 0..output.count {
                let element = if is_array { format!("[{element}]") } else { String::new() };
                stage.after_main(&format!("{stand_in}{element} = vec4({}{element}, {filling});", output.name));
            }
        }
        stage.set_stand_in(index, stand_in);
    }
    // The type may be spelt in a macro that has other uses.
    stage.expand_macros();
    let replacement = format!("vec4 {}; {}{}", declarators.join(" "), stage.dialect.highp(), tokens[at]);
    stage.rewrite_code(|token| (token.index() == at).then(|| replacement.clone()));
}

/// Whether `code` names the global `name` anywhere that no parameter or local variable hides it.
fn is_used<'a>(code: impl Iterator<Item = TokenAt<'a>>, name: &str) -> bool {
    let mut depth = 0;
    // This is the depth of the block in which the name is hidden.
    let mut hidden_in = None;
    for token in code {
        match token.text() {
            "{" => depth += 1,
            "}" => {
                hidden_in = hidden_in.filter(|&block| block < depth);
                depth -= 1;
            }
            ";" if depth == 0 => hidden_in = None,
            word if word != name || hidden_in.is_some() || token.before(1) == "." => {}
            // A loop need not end with a brace, so the end of its variable is unknown. It is safer to write the output.
            _ if token.before(2) == "(" && token.before(3) == "for" => return true,
            // A parameter belongs to the block that follows it.
            _ if token.is_declared_here() => hidden_in = Some(depth.max(1)),
            _ => return true,
        }
    }
    false
}
