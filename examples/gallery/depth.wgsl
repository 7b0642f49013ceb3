// The fragment of a pass that draws depth alone.

@fragment
fn cut(varyings: MaterialVaryings, @builtin(front_facing) front_facing: bool) {
    if evaluate_opacity(material_input(varyings, front_facing, view, object)) < material_alpha_cutoff() {
        discard;
    }
}
