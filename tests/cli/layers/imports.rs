//! Reads which module of a crate uses which, from the paths in its source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// A module or an item, as the names that lead to it from the crate's root.
pub type ItemPath = Vec<String>;

#[derive(Default)]
pub struct Module {
    /// The modules of the same crate that define something this one uses.
    pub uses: BTreeSet<ItemPath>,
    /// Paths that lead out of the crate, such as `std::fs::read`.
    pub foreign: BTreeSet<ItemPath>,
}

/// Each file is a module. Test code is left out.
pub fn of_crate(source_dir: &Path) -> BTreeMap<ItemPath, Module> {
    let mut files = BTreeMap::new();
    read_folder(source_dir, &[], &mut files);
    let mut modules = BTreeMap::new();
    for (name, file) in &files {
        let mut module = Module::default();
        for path in &file.paths {
            match resolve(&files, name, path) {
                Ok(definer) => module.uses.extend(Some(definer).filter(|it| it != name)),
                Err(foreign) => _ = module.foreign.insert(foreign),
            }
        }
        modules.insert(name.clone(), module);
    }
    modules
}

#[derive(Default)]
struct File {
    /// Every path that it mentions.
    paths: Vec<ItemPath>,
    /// What each name of a `use` stands for.
    imported: BTreeMap<String, ItemPath>,
}

fn read_folder(dir: &Path, module: &[String], files: &mut BTreeMap<ItemPath, File>) {
    for entry in fs::read_dir(dir).unwrap() {
        let path = entry.unwrap().path();
        let name = match path.file_stem().unwrap().to_str().unwrap() {
            "tests" => continue,
            "mod" | "lib" | "main" => module.to_vec(),
            stem => [module, &[stem.to_owned()]].concat(),
        };
        if path.is_dir() {
            read_folder(&path, &name, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let tokens = fs::read_to_string(&path).unwrap().parse().unwrap();
            files.entry(name).or_default().read(tokens);
        }
    }
}

impl File {
    fn read(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = &tokens[..];
        while let Some(first) = rest.first() {
            rest = match rest {
                [keyword, name, _body, after @ ..] if is(keyword, "mod") && is(name, "tests") => {
                    after
                }
                [keyword, after @ ..] if is(keyword, "use") => self.read_use(after, &[]),
                _ => {
                    if let TokenTree::Group(group) = first {
                        self.read(group.stream());
                    }
                    let (path, after) = leading_path(rest);
                    let after = if path.is_empty() { &rest[1..] } else { after };
                    self.paths.extend(Some(path).filter(|path| path.len() > 1));
                    after
                }
            };
        }
    }

    /// Reads one tree, such as `a::{b, c::d as e}`, and returns what follows it.
    fn read_use<'t>(&mut self, tokens: &'t [TokenTree], prefix: &[String]) -> &'t [TokenTree] {
        let (tail, rest) = leading_path(tokens);
        let mut path = [prefix, &tail].concat();
        if let [TokenTree::Group(group), after @ ..] = rest {
            for tree in
                Vec::from_iter(group.stream()).split(|it| is(it, ",")).filter(|it| !it.is_empty())
            {
                self.read_use(tree, &path);
            }
            return after;
        }
        path.pop_if(|last| last == "self");
        let name = match rest {
            [keyword, name, ..] if is(keyword, "as") => Some(name.to_string()),
            [star, ..] if is(star, "*") => None,
            _ => path.last().cloned(),
        };
        self.imported.extend(name.map(|name| (name, path.clone())));
        self.paths.push(path);
        rest
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// Splits off `a::b::c`, with any `::` after it.
fn leading_path(mut tokens: &[TokenTree]) -> (ItemPath, &[TokenTree]) {
    let mut path = Vec::new();
    while let [TokenTree::Ident(name), rest @ ..] = tokens {
        path.push(name.to_string());
        match rest {
            [first, second, after @ ..] if is(first, ":") && is(second, ":") => tokens = after,
            _ => return (path, rest),
        }
    }
    (path, tokens)
}

/// The module that defines what `path` names in the module `from`, or else the path outside the crate.
fn resolve(
    files: &BTreeMap<ItemPath, File>,
    from: &[String],
    path: &[String],
) -> Result<ItemPath, ItemPath> {
    let mut module = from.to_vec();
    for (index, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match (name.as_str(), files[&module].imported.get(name)) {
            ("crate", _) => module.clear(),
            ("super", _) => _ = module.pop(),
            ("self", _) => {}
            _ if files.contains_key(&child) => module = child,
            (_, Some(origin)) if origin[0] != *name => {
                return resolve(files, &module, &[origin, &path[index + 1..]].concat());
            }
            _ if index == 0 => return Err(path.to_vec()),
            _ => break,
        }
    }
    Ok(module)
}
