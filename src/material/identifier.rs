//! Which authored names can stand in WGSL as they are. Only the names that a host's code has to
//! spell are tried: those of externs and custom outputs.

/// Every module-scope name of a shader starts with one of these, and no other name does.
pub(crate) const STEMS: [&str; 4] = ["material_", "Material", "MATERIAL_", "evaluate_"];

/// WGSL's keywords and reserved words.
const RESERVED: &str = "alias break case const const_assert continue continuing default diagnostic \
    discard else enable false fn for if let loop override requires return struct switch true var \
    while NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await \
    become cast catch class co_await co_return co_yield coherent column_major common compile \
    compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype \
    delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external \
    fallthrough filter final finally friend from fxgroup get goto groupshared highp impl \
    implements import inline instanceof interface layout lowp macro macro_rules match mediump meta \
    mod module move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent \
    noncoherent noperspective null nullptr of operator package packoffset partition pass patch \
    pixelfragment precise precision premerge priv protected pub public readonly ref regardless \
    register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static \
    static_assert static_cast std subroutine super target template this thread_local throw trait \
    try type typedef typeid typename typeof union unless unorm unsafe unsized use using varying \
    virtual volatile wgsl where with writeonly yield binding_array";

/// What WGSL declares itself, and a function of the same name would hide.
const BUILT_IN: &str = "abs acos acosh all any array asin asinh atan atan2 atanh bitcast bool ceil \
    clamp cos cosh cross degrees determinant distance dot dpdx dpdy exp exp2 f16 f32 faceForward \
    floor fma fract frexp fwidth i32 inverseSqrt ldexp length log log2 max min mix modf normalize \
    pow ptr radians reflect refract round sampler saturate select sign sin sinh smoothstep sqrt \
    step tan tanh transpose trunc u32 uniform storage private function workgroup read write \
    read_write texture_2d texture_2d_array texture_3d texture_cube textureDimensions textureLoad \
    textureNumLayers textureNumLevels textureSample textureSampleBias textureSampleGrad \
    textureSampleLevel";

fn lists(words: &str, name: &str) -> bool {
    // The search for a part is much quicker, and nearly always fails.
    words.contains(name) && words.split_ascii_whitespace().any(|word| word == name)
}

/// Why `name` cannot be a member of a struct.
pub(crate) fn unfit_for_member(name: &str) -> Option<&'static str> {
    let is_word = name.bytes().all(|x| x.is_ascii_alphanumeric() || x == b'_');
    if !is_word || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        Some("it must be an ASCII letter, and then letters, digits and `_`")
    } else if lists(RESERVED, name) {
        Some("WGSL reserves the word")
    } else if STEMS.iter().any(|stem| name.starts_with(stem)) {
        Some("the generated names start like that")
    } else {
        None
    }
}

/// Why `name` cannot be a function beside the generated ones.
pub(crate) fn unfit_for_function(name: &str) -> Option<&'static str> {
    let is_numbered = |stem: &str| {
        let rest = name.strip_prefix(stem).unwrap_or_default();
        rest.starts_with(|first: char| first.is_ascii_digit()) && rest.len() <= "4x4f".len()
    };
    if lists(BUILT_IN, name) || ["vec", "mat"].into_iter().any(is_numbered) {
        return Some("WGSL has that name built in");
    }
    unfit_for_member(name)
}
