//! Renames what the user has named like one of a compiler's built-in functions.
//!
//! Desktop OpenGL's drivers let a shader bring its own `inverse`, or a uniform called `step`. GLSL ES 3.00 does not, and
//! glslang often does not. Which names clash depends on the version, the stage and the extensions. So the compiler is
//! asked, by compiling small probes.

use std::collections::{BTreeMap, BTreeSet};

use uniform_glsl::{Draft, Stage};

use super::renaming::{hide_functions, hide_variables};

/// A stage with more clashes than this many probes can find is left as it is, and so is refused with the compiler's own log.
const MOST_PROBES: usize = 256;

/// Whether a compiler takes this text as a stage.
type Accepts<'a> = &'a dyn Fn(Stage, &str) -> bool;

/// Renames the clashing names in stages that have had every other rewrite, and returns whether there were any.
///
/// The `external` uniforms keep their names, since other code looks them up.
pub(crate) fn rename_clashes(accepts: Accepts, stages: &mut [Draft], external: &[&str]) -> bool {
    let mut has_renamed = false;
    let mut variables = BTreeSet::new();
    for stage in stages.iter_mut() {
        stage.expand_macros();
        let mut prober = Prober::new(accepts, stage);
        variables.extend(prober.clashing_variables(stage));
        let functions = prober.clashing_functions(stage);
        has_renamed |= hide_functions(stage, &functions);
    }
    variables.retain(|name| !external.contains(&name.as_str()));
    // The stages share their uniforms and varyings by name, so those are renamed in all.
    for stage in stages {
        has_renamed |= hide_variables(stage, &variables);
    }
    has_renamed
}

/// Compiles declarations with the version and the extensions of one stage.
struct Prober<'a> {
    accepts: Accepts<'a>,
    stage: Stage,
    preamble: String,
    probes_left: usize,
}

/// Declarations that the compiler refuses if `name` clashes.
struct Probe<'a> {
    name: &'a str,
    declarations: String,
}

impl<'a> Prober<'a> {
    fn new(accepts: Accepts<'a>, stage: &Draft) -> Self {
        let precision_line = stage.dialect.precision_line().unwrap_or_default();
        let preamble = format!("{}\n{}{precision_line}", stage.version_line(), stage.extension_lines());
        Self { accepts, stage: stage.stage, preamble, probes_left: MOST_PROBES }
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
        (self.accepts)(self.stage, &format!("{}{declarations}", self.preamble))
    }
}

fn is_users(name: &str) -> bool {
    name != "main" && !name.starts_with("gl_")
}
