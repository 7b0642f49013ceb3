// The entry points of a preview. `$` stands for the material's prefix, and `shade` follows.

@group($VIEW_GROUP) @binding(0) var<uniform> view: $MaterialView;
@group($VIEW_GROUP) @binding(1) var<uniform> object: $MaterialObject;

@vertex
fn place(vertex: $MaterialVertex) -> $MaterialVaryings {
    return $material_varyings(vertex, view, object);
}

@fragment
fn paint(varyings: $MaterialVaryings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let in = $material_input(varyings, front_facing, view, object);
    let surface = $evaluate_material(in);
    if surface.base_color.a < $material_alpha_cutoff() {
        discard;
    }
    return shade(in, surface);
}
