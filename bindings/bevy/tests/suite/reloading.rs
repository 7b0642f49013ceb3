//! Saving files under Bevy's watcher.

use bevy::prelude::*;
use bevy_matdag::MatdagMaterial;
use matdag::Value;

use crate::common::*;

fn lamp(parameters: &str) -> String {
    asset(&format!(
        r#""parameters": {{ {parameters} }}, "outputs": {{ "surface_color": {{ "expr": "power" }} }}"#
    ))
}

fn floats(names_and_defaults: &[(&str, f32)]) -> String {
    let declare = |(name, default): &(&str, f32)| {
        format!(r#""{name}": {{ "type": "float", "default": {default} }}"#)
    };
    Vec::from_iter(names_and_defaults.iter().map(declare)).join(", ")
}

fn value(world: &World, handle: &Handle<MatdagMaterial>, name: &str) -> Option<Value> {
    instance(world, handle)?.value(name)
}

#[test]
fn edits_and_children_outlast_a_reload_and_an_error() {
    let folder = Folder::new();
    folder.write(
        "lamp.json",
        lamp(&floats(&[
            ("power", 1.0),
            ("hue", 0.0),
            ("age", 0.0),
            ("doomed", 0.0),
        ])),
    );
    let mut app = app(folder.path());
    let parent: Handle<MatdagMaterial> = app.world().load_asset("lamp.json");
    let child = MatdagMaterial::child_of(parent.clone()).with("age", 7.0);
    let child = app.world_mut().add_asset(child);
    run_until(&mut app, |world| instance(world, &child).is_some());
    edit(&mut app, &parent, |lamp| {
        lamp.set("hue", 0.5).and(lamp.set("doomed", 1.0))
    })
    .unwrap();
    app.update();
    let values = |app: &App, handle| {
        ["power", "hue", "age"].map(|name| value(app.world(), handle, name).unwrap())
    };
    assert_eq!(values(&app, &child), [1.0, 0.5, 7.0].map(Value::Float));

    folder.write(
        "lamp.json",
        lamp(&floats(&[("power", 2.0), ("hue", 0.1), ("age", 0.2)])),
    );
    run_until(&mut app, |world| {
        value(world, &parent, "power") == Some(2.0.into())
    });
    assert_eq!(values(&app, &parent), [2.0, 0.5, 0.2].map(Value::Float));
    assert_eq!(values(&app, &child), [2.0, 0.5, 7.0].map(Value::Float));
    assert!(is_logged("`lamp` drops the value of `doomed`"));

    folder.write("lamp.json", lamp(&floats(&[("powder", 3.0)])));
    run_until(&mut app, |_| is_logged("lamp.json:2:"));
    app.update();
    assert_eq!(values(&app, &parent), [2.0, 0.5, 0.2].map(Value::Float));

    folder.write(
        "lamp.json",
        lamp(&floats(&[("power", 4.0), ("hue", 0.1), ("age", 0.2)])),
    );
    run_until(&mut app, |world| {
        value(world, &child, "power") == Some(4.0.into())
    });
    assert_eq!(values(&app, &child), [4.0, 0.5, 7.0].map(Value::Float));
}

#[test]
fn saving_another_file_of_a_material_reloads_it() {
    let folder = Folder::new();
    folder.write("base.json", lamp(&floats(&[("power", 1.0)])));
    folder.write(
        "kinds/dim.json",
        asset(r#""format": "matdag-instance", "parent": "../base.json""#),
    );
    let mut app = app(folder.path());
    let dim = load(&mut app, "kinds/dim.json").unwrap();
    folder.write("base.json", lamp(&floats(&[("power", 0.25)])));
    run_until(&mut app, |world| {
        value(world, &dim, "power") == Some(0.25.into())
    });
}

#[test]
fn files_that_read_each_other_still_reload() {
    let folder = Folder::new();
    let reading = |other: &str, power| {
        let image = format!(r#""image": {{ "type": "texture2d", "file": "{other}" }}"#);
        lamp(&format!("{image}, {}", floats(&[("power", power)])))
    };
    folder.write("hen.json", reading("egg.json", 1.0));
    folder.write("egg.json", reading("hen.json", 1.0));
    let mut app = app(folder.path());
    let [hen, _egg] = ["hen.json", "egg.json"].map(|file| load(&mut app, file).unwrap());
    folder.write("hen.json", reading("egg.json", 2.0));
    run_until(&mut app, |world| {
        value(world, &hen, "power") == Some(2.0.into())
    });
}
