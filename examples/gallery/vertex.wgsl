// The vertex stage of every pass. It applies the material's offset, so shadows move with it.

@group(0) @binding(0) var<uniform> view: MaterialView;
@group(0) @binding(1) var<uniform> object: MaterialObject;

@vertex
fn place(vertex: MaterialVertex) -> MaterialVaryings {
    return material_varyings(vertex, view, object);
}
