//! Renames what the user has named like one of glslang's built-in functions.
//!
//! OpenGL's drivers let a shader bring its own `inverse`, or a uniform called `step`, and glslang often does not. Which
//! names clash depends on the version, the stage and the extensions. So glslang is asked, by compiling small probes.

use std::collections::{BTreeMap, BTreeSet};

use uniform_glsl::{Draft, Stage};

use super::{Compiler, Renaming, translate::is_hidden_extension};

/// A stage with more clashes than this many probes can find is left as it is, and so is refused with glslang's own log.
const MOST_PROBES: usize = 256;

/// Renames the clashing names in stages that have been translated, and returns whether there were any.
pub fn rename_clashes(compiler: &Compiler, stages: &mut [Draft]) -> bool {
    let mut has_renamed = false;
    let mut variables = BTreeSet::new();
    for stage in stages.iter_mut() {
        let mut prober = Prober::new(compiler, stage);
        variables.extend(prober.clashing_variables(stage));
        let functions = prober.clashing_functions(stage);
        has_renamed |= rename_functions(stage, &functions);
    }
    // The stages share their uniforms and varyings by name, so those are renamed in all.
    for stage in stages {
        has_renamed |= rename_variables(stage, &variables);
    }
    has_renamed
}

/// A function hides the built-in one from its declaration on, so earlier calls keep their name.
fn rename_functions(stage: &mut Draft, names: &BTreeSet<String>) -> bool {
    let renaming = Renaming::new(&stage.prefix);
    let mut declared = BTreeSet::new();
    stage.rewrite_code(|token| {
        // After a point, the name is that of the method `length`.
        let name = names.get(token.text()).filter(|_| token.has_arguments() && token.before(1) != ".")?;
        if token.is_declared_here() {
            declared.insert(name);
        }
        declared.contains(name).then(|| renaming.hide(name))
    })
}

/// Renames the variables, members and structs of these names. A call keeps its name, unless it is a struct's constructor.
fn rename_variables(stage: &mut Draft, names: &BTreeSet<String>) -> bool {
    let renaming = Renaming::new(&stage.prefix);
    let structs: BTreeSet<_> =
        stage.code().filter(|token| token.before(1) == "struct").map(|token| token.text().to_owned()).collect();
    let replacement = |token: uniform_glsl::TokenAt| {
        let name = names.get(token.text())?;
        (!token.has_arguments() || structs.contains(name)).then(|| renaming.hide(name))
    };
    stage.rewrite_additions(replacement);
    stage.rewrite_code(replacement)
}

/// Compiles declarations with the version and the extensions of one stage.
struct Prober<'a> {
    compiler: &'a Compiler,
    stage: Stage,
    preamble: String,
    probes_left: usize,
}

/// Declarations that glslang refuses if `name` clashes.
struct Probe<'a> {
    name: &'a str,
    declarations: String,
}

impl<'a> Prober<'a> {
    fn new(compiler: &'a Compiler, stage: &Draft) -> Self {
        let mut preamble = format!("{}\n", stage.version_line());
        for extension in stage.extensions.iter().filter(|name| !is_hidden_extension(name)) {
            preamble += &format!("#extension {extension} : enable\n");
        }
        preamble += &stage.dialect.precision_line().unwrap_or_default();
        Self { compiler, stage: stage.stage, preamble, probes_left: MOST_PROBES }
    }

    /// GLSL ES allows no global to be named like a built-in function, even one of a later version than the stage's own.
    fn clashing_variables(&mut self, stage: &Draft) -> BTreeSet<String> {
        let functions: BTreeSet<_> = stage.signatures.iter().map(|signature| signature.name.as_str()).collect();
        let names =
            stage.global_names.iter().map(String::as_str).filter(|name| is_users(name) && !functions.contains(name));
        let names: BTreeSet<_> = names.collect();
        let probes: Vec<_> =
            names.into_iter().map(|name| Probe { name, declarations: format!("int {name};") }).collect();
        self.clashing_names(&probes)
    }

    /// Each function is declared to return a struct. That fails if a built-in function has the same parameters, and in
    /// GLSL ES if one has the same name.
    fn clashing_functions(&mut self, stage: &Draft) -> BTreeSet<String> {
        let result = format!("{}Result", stage.prefix);
        self.preamble += &format!("struct {result} {{ int member; }};");
        let mut prototypes: BTreeMap<&str, String> = BTreeMap::new();
        for signature in stage.signatures.iter().filter(|signature| is_users(&signature.name)) {
            let prototype = format!("{result} {}({});", signature.name, signature.parameter_types.join(", "));
            prototypes.entry(&signature.name).or_default().push_str(&prototype);
        }
        let probes: Vec<_> = prototypes.into_iter().map(|(name, declarations)| Probe { name, declarations }).collect();
        self.clashing_names(&probes)
    }

    /// Tries all probes in one text, and then each half of those that fail. So with no clash, it compiles only once.
    fn clashing_names(&mut self, probes: &[Probe]) -> BTreeSet<String> {
        let all: String = probes.iter().map(|probe| probe.declarations.as_str()).collect();
        if probes.is_empty() || self.probes_left == 0 || self.accepts(&all) {
            return BTreeSet::new();
        }
        if let [Probe { name, .. }] = probes {
            // A keyword fails the probe too, but is the user's mistake. Unlike a function's name, no local can have it.
            let is_keyword = !self.accepts(&format!("void main() {{ int {name}; }}"));
            return if is_keyword { BTreeSet::new() } else { BTreeSet::from([(*name).to_owned()]) };
        }
        let (first_half, second_half) = probes.split_at(probes.len() / 2);
        let mut names = self.clashing_names(first_half);
        names.extend(self.clashing_names(second_half));
        names
    }

    fn accepts(&mut self, declarations: &str) -> bool {
        self.probes_left = self.probes_left.saturating_sub(1);
        self.compiler.accepts(self.stage, &format!("{}{declarations}", self.preamble))
    }
}

fn is_users(name: &str) -> bool {
    name != "main" && !name.starts_with("gl_")
}

#[cfg(test)]
mod tests {
    use super::rename_clashes;
    use crate::backend::vulkan::compile::testing::{compile, compiler, translated};

    /// The fragment stage without spaces, after a renaming that has made it compile.
    fn renamed_text(fragment: &str) -> String {
        let mut drafts = translated(fragment);
        assert!(compile(drafts.clone()).is_err(), "glslang accepts it as it is");
        assert!(rename_clashes(&compiler(), &mut drafts.stages));
        let text = drafts.clone().finish().stages[1].text.replace(' ', "");
        compile(drafts).unwrap();
        text
    }

    #[test]
    fn a_function_is_renamed_from_its_declaration_on_and_an_overload_is_not() {
        let text = renamed_text(
            "mat2 before(mat2 m) { return inverse(m); }
             mat2 inverse(mat2 m) { return m; }
             float mix(float a) { return mix(a, a, a); }
             out vec4 color; void main() { color = vec4(inverse(before(mat2(1)))) * mix(1.0); }",
        );
        assert!(text.contains("returninverse(m)") && text.contains("vec4(uniformly_word_inverse(before("), "{text}");
        assert!(!text.contains("word_mix"), "{text}");
    }

    #[test]
    fn a_global_that_a_later_version_has_as_a_function_is_renamed() {
        let text = renamed_text(
            "#version 300 es\nconst float frexp = 1.0; out vec4 color; void main() { color = vec4(frexp); }",
        );
        assert_eq!(text.matches("uniformly_word_frexp").count(), 2, "{text}");
    }

    #[test]
    fn the_users_own_mistakes_are_left_for_glslang_to_report() {
        for declarations in ["float twice; float twice;", "float input;"] {
            let mut drafts = translated(format!("{declarations} out vec4 color; void main() {{ color = vec4(1); }}"));
            assert!(!rename_clashes(&compiler(), &mut drafts.stages), "{declarations}");
        }
    }
}
