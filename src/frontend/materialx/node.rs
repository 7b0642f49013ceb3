//! An authored node, as its [`Definition`](super::Definition) sees it.

use super::context::Context;
use super::document::{Element, Key, Version};
use super::nodes::ColorSpace;
use super::{Data, Exposure, File, Input, Kind};
use crate::closure::Closures;
use crate::dag::{Builder, Expr, IntoExpr};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{Sampler, Texture};

/// A node whose connected inputs have been built.
pub(super) struct Node<'b> {
    pub(super) context: &'b Context<'b>,
    pub(super) element: Element<'b>,

    /// For each ordinal of the definition, one more than its position in `authored`; else zero.
    positions: [u8; 128],
    authored: Vec<(Element<'b>, Data<'b>)>,
}

impl<'b> Node<'b> {
    pub(super) fn new(context: &'b Context<'b>) -> Node<'b> {
        Node {
            context,
            element: context.document.root(),
            positions: [0; _],
            authored: Vec::with_capacity(15),
        }
    }

    /// Turns to another element, with no input bound.
    pub(super) fn reset(&mut self, element: Element<'b>) {
        (self.element, self.positions) = (element, [0; _]);
        self.authored.clear();
    }

    /// Gives an ordinal its data; false if it has some already.
    #[inline]
    pub(super) fn bind(&mut self, ordinal: usize, port: Element<'b>, data: Data<'b>) -> bool {
        let is_free = self.positions[ordinal] == 0;
        if is_free && !matches!(data, Data::Absent) {
            self.authored.push((port, data));
            self.positions[ordinal] = self.authored.len() as u8;
        }
        is_free
    }

    pub fn builder(&self) -> &'b Builder {
        self.context.builder
    }

    /// A literal or [`Geometry`](super::Geometry) as an expression.
    pub fn expr(&self, value: impl IntoExpr<'b>) -> Expr<'b> {
        value.into_expr(self.builder())
    }

    /// The type of the output.
    pub fn kind(&self) -> Kind {
        self.element.kind()
    }

    /// The name of the XML element, such as `mix`.
    pub fn category(&self) -> &'b str {
        self.element.category()
    }

    /// The `nodedef` attribute, such as `ND_separate3_color3`, which few documents give.
    pub fn nodedef(&self) -> Option<&'b str> {
        self.element.get(Key::NodeDef)
    }

    /// The `version` attribute, which picks a revision of the definition, without trailing zeros.
    pub fn revision(&self) -> Option<&'b str> {
        self.element
            .get(Key::Version)
            .map(super::lookup::significant)
    }

    /// Whether the node's file is of a MaterialX version before 1.`minor`.
    pub fn is_before(&self, minor: u32) -> bool {
        self.element.part().version < Version(1, minor)
    }

    /// Whether sRGB images are to be decoded by their texture format.
    pub fn srgb_textures(&self) -> bool {
        self.context.options.srgb_textures
    }

    /// A shading model's closures, if the import wants them.
    pub fn closures(&self, build: impl FnOnce() -> Closures<'b>) -> Option<Closures<'b>> {
        self.context.options.model_closures.then(build)
    }

    /// Whether what the fixed surface loses deserves a warning.
    pub fn surface_matters(&self) -> bool {
        // A node that translates between shading models gives no closures.
        !self.context.options.lighting || self.kind() != Kind::SurfaceShader
    }

    #[inline]
    pub fn input(&self, ordinal: usize) -> Input<'_, 'b> {
        let position = usize::from(self.positions[ordinal]).wrapping_sub(1);
        Input {
            node: self,
            authored: self.authored.get(position),
        }
    }

    /// If this is the material's own shader, makes a parameter of each literal that has not been
    /// read, so that an instance may set it all the same.
    pub fn expose_literals(&self, except: &[Input<'_, 'b>]) {
        for authored in &self.authored {
            let is_it = |input: &Input<'_, 'b>| {
                input
                    .authored
                    .is_some_and(|own| std::ptr::eq(own, authored))
            };
            if let Data::Literal(literal, exposure @ Exposure::ShaderParameter) = authored.1
                && !except.iter().any(is_it)
            {
                self.context.parameter(literal, exposure);
            }
        }
    }

    /// Whether the node computes with light, and so takes its colours in `lin_rec709`.
    pub fn takes_rec709(&self) -> bool {
        let is_pattern = self.kind().ty().is_some() || self.kind() == Kind::MultiOutput;
        !is_pattern
            || self.category() == "artistic_ior"
            || self.category().contains("_hair_absorption")
    }

    /// A colour of `lin_rec709` in the working space.
    pub fn working_color(&self, color: Expr<'b>) -> Expr<'b> {
        self.context.to_working(ColorSpace::REC709, color)
    }

    /// The colour space of an image, unless it needs no conversion. An unknown one is reported.
    /// Only a colour space on the file's own input goes before `presumed`.
    pub fn color_space(&self, file: File<'b>, presumed: Option<ColorSpace>) -> Option<ColorSpace> {
        let input = self.context.document.element(file.described_by);
        match presumed.filter(|_| !input.has(Key::ColorSpace)) {
            Some(space) => space
                .differs_from(self.context.working.space)
                .then_some(space),
            None => self.context.color_space(input),
        }
    }

    /// Whether the values in an image are said to be in a unit other than metres or degrees.
    pub fn has_unit(&self, file: File<'b>) -> bool {
        let input = self.context.document.element(file.described_by);
        self.context.unit_scale(input).is_some()
    }

    /// The parameter for an image; this fills in `texture.file`. Equal requests share one.
    pub fn texture(&self, file: File<'b>, texture: Texture) -> Expr<'b> {
        self.context.texture(file, texture)
    }

    /// The sampler parameter with these settings.
    pub fn sampler(&self, sampler: Sampler) -> Expr<'b> {
        self.context.sampler(sampler)
    }

    pub fn warn(&self, code: Code, message: impl Into<String>) {
        self.context
            .report(self.element, Diagnostic::warning(code, message));
    }
}
