use std::collections::HashMap;

use serde::Serialize;

use super::*;
use crate::cleanup::replacement::IntoReplacement;
use crate::{Context, Found, context, numbered, rounded, sorted, value};

fn redacted(context: Context, mut value: Value) -> String {
    let outcome = context.options().cleanup.redact(&mut value, &mut Numbers::default());
    outcome.map_or_else(|error| error.to_string(), |()| json::compact(&value).replace('"', "'"))
}

#[track_caller]
fn check<Kind>(selector: &str, with: impl IntoReplacement<Kind>, before: &str, after: &str) {
    let shown = redacted(
        context!().redact(selector, with),
        json::parse(&before.replace('\'', "\"")).unwrap(),
    );
    assert!(shown == after || (after.contains(' ') && shown.contains(after)), "{shown}");
}

#[test]
fn each_kind_of_selector() {
    let value = "{'a':[1,2,3,4],'b c':{'a':5,'d':{'a':{'a':6}}}}";
    for (selector, after) in [
        (".", "0"),
        (".*", "{'a':0,'b c':0}"),
        (".**.a", "{'a':0,'b c':{'a':0,'d':{'a':0}}}"),
        (".*.**.**.a", "{'a':[1,2,3,4],'b c':{'a':0,'d':{'a':0}}}"),
        ("[\"b c\"].d", "{'a':[1,2,3,4],'b c':{'a':5,'d':0}}"),
        (".a[2]", "[1,2,0,4],'b c"),
        (".a[-1]", "[1,2,3,0],'b c"),
        (".a[1:3]", "[1,0,0,4],'b c"),
        (".a[-2:]", "[1,2,0,0],'b c"),
        (".a[]", "[0,0,0,0],'b c"),
        (".*.d.$key", "'b c':{'a':5,'d':{'0':{'a':6}}}"),
        (".a[4]", "matches nothing"),
        (".d", "matches nothing"),
    ] {
        check(selector, 0, value, after);
    }
}

#[test]
fn each_kind_of_replacement() {
    check(
        ".**.s",
        sorted(),
        "{'s':[{'s':[10,9.5,-1]},{'s':['b','a']}]}",
        "{'s':[{'s':['a','b']},{'s':[-1,9.5,10]}]}",
    );
    check(".a", sorted(), "{'a':1}", "cannot be sorted");
    check(".", rounded(2), "[0.125001,{'a':-0.001},7,NaN]", "[0.13,{'a':0.0},7,NaN]");
    check("[]", numbered("id"), "['x',3,null,'x']", "['[id-1]','[id-2]',null,'[id-1]']");
    check(
        ".a[]",
        |found: &Found| format!("{}={found}", found.path()),
        "{'a':[true]}",
        "{'a':['.a[0]=true']}",
    );
}

#[test]
fn a_closure_can_read_each_kind_of_scalar() {
    let read = |it: &Found| {
        (it.as_i128(), it.as_f64(), it.as_bool(), it.as_str().map(str::len), it.is_null())
    };
    let after = "[[-2,-2.0,null,null,false],[null,null,true,null,false],[null,null,null,2,false],[null,null,null,null,true]]";
    check("[]", read, "[-2,true,'ab',null]", after);
}

#[test]
fn numbers_do_not_follow_a_hash_maps_order() {
    let map: HashMap<u8, u8> = (1..=12).map(|key| (key, 100 - key)).collect();
    let shown = redacted(context!().redact(".*", numbered("n")), value::capture(&map).unwrap());
    assert!((1..=12).all(|key| shown.contains(&format!("'{key}':'[n-{key}]'"))), "{shown}");
}

#[test]
fn any_depth_includes_the_inside_of_a_key() {
    #[derive(Serialize, PartialEq, Eq, Hash)]
    struct Key {
        token: &'static str,
    }
    let value = value::capture(&HashMap::from([(Key { token: "secret" }, 1)])).unwrap();
    assert_eq!(redacted(context!().redact(".**.token", 0), value), r"{'{\'token\':0}':1}");
}

#[test]
fn wrappers_are_seen_through_and_a_variant_may_be_named() {
    #[derive(Serialize)]
    struct Wrapper(Option<Event>);
    #[derive(Serialize)]
    enum Event {
        Login { token: u8 },
    }
    for selector in [".token", ".Login.token", ".**.token"] {
        let value = value::capture(&Wrapper(Some(Event::Login { token: 1 }))).unwrap();
        assert_eq!(redacted(context!().redact(selector, 0), value), "{'Login':{'token':0}}");
    }
}
