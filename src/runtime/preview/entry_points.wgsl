// The entry points of a preview. `$` stands for the material's prefix, and `preview_shade` follows.
// A line that starts with `?` is only for a material with a depth offset.

@group($VIEW_GROUP) @binding(0) var<uniform> preview_view: $MaterialView;
@group($VIEW_GROUP) @binding(1) var<uniform> preview_object: $MaterialObject;

struct PreviewPixel {
    @location(0) color: vec4f,
?   @builtin(frag_depth) depth: f32,
}

@vertex
fn preview_vertex(vertex: $MaterialVertex) -> $MaterialVaryings {
    return $material_varyings(vertex, preview_view, preview_object);
}

@fragment
fn preview_fragment(varyings: $MaterialVaryings, @builtin(front_facing) front_facing: bool) -> PreviewPixel {
    let in = $material_input(varyings, front_facing, preview_view, preview_object);
    let surface = $evaluate_material(in);
    var pixel: PreviewPixel;
    pixel.color = preview_shade(in, surface);
?   pixel.depth = $material_depth(varyings, $evaluate_outputs(in).depth_offset, preview_view);
    if surface.base_color.a < $material_alpha_cutoff() {
        discard;
    }
    return pixel;
}
