// LaTeX's names for characters, by the part that they play in a formula.
"use strict";

const named = (text) => new Map(text.trim().split(/\s+/).map((pair) => pair.split(/:(.*)/, 2)));

const LETTERS = named(`
  alpha:α beta:β gamma:γ delta:δ epsilon:ϵ varepsilon:ε zeta:ζ eta:η theta:θ vartheta:ϑ iota:ι
  kappa:κ lambda:λ mu:μ nu:ν xi:ξ pi:π rho:ρ sigma:σ tau:τ upsilon:υ phi:ϕ varphi:φ chi:χ psi:ψ
  omega:ω Gamma:Γ Delta:Δ Theta:Θ Lambda:Λ Xi:Ξ Pi:Π Sigma:Σ Phi:Φ Psi:Ψ Omega:Ω ell:ℓ infty:∞
  partial:∂ nabla:∇ emptyset:∅ varnothing:∅ aleph:ℵ hbar:ℏ Re:ℜ Im:ℑ angle:∠ measuredangle:∡
  triangle:△ bigtriangleup:△ square:□ Box:□ blacksquare:■ degree:° prime:′ checkmark:✓ ldots:… dots:…
  dotsc:… dotsb:⋯ cdots:⋯ vdots:⋮ ddots:⋱ euro:€ pounds:£ %:% $:$ #:# &:& _:_`);

const OPERATORS = named(`
  times:× cdot:⋅ div:÷ pm:± mp:∓ ast:∗ star:⋆ circ:∘ bullet:∙ oplus:⊕ otimes:⊗ odot:⊙ le:≤ leq:≤
  leqslant:⩽ ge:≥ geq:≥ geqslant:⩾ lt:< gt:> ll:≪ gg:≫ ne:≠ neq:≠ approx:≈ sim:∼ simeq:≃ cong:≅
  equiv:≡ propto:∝ prec:≺ succ:≻ in:∈ notin:∉ ni:∋ subset:⊂ subseteq:⊆ subsetneq:⊊ supset:⊃
  supseteq:⊇ cup:∪ cap:∩ setminus:∖ backslash:∖ mid:∣ nmid:∤ parallel:∥ perp:⊥ bot:⊥ top:⊤ land:∧
  wedge:∧ lor:∨ vee:∨ neg:¬ forall:∀ exists:∃ to:→ rightarrow:→ leftarrow:← gets:← leftrightarrow:↔
  longrightarrow:⟶ Rightarrow:⇒ Leftarrow:⇐ Leftrightarrow:⇔ Longrightarrow:⟹ Longleftrightarrow:⟺
  implies:⟹ iff:⟺ mapsto:↦ uparrow:↑ downarrow:↓ therefore:∴ because:∵ colon:: dagger:† bmod:mod
  mod:mod int:∫ iint:∬ iiint:∭ oint:∮ oiint:∯ bigoplus:⨁ sum:∑ prod:∏ bigcup:⋃ bigcap:⋂ {:{ }:} lbrace:{ rbrace:} |:‖
  Vert:‖ lVert:‖ rVert:‖ vert:| lvert:| rvert:| langle:⟨ rangle:⟩ lfloor:⌊ rfloor:⌋ lceil:⌈ rceil:⌉`);

const ACCENTS = named(`
  bar:‾ overline:‾ hat:^ widehat:^ tilde:~ widetilde:~ vec:→ overrightarrow:→ dot:˙ ddot:¨
  overarc:⌒ overbrace:⏞`);

const SPACES = named(",:0.17 ;:0.28 ::0.22 !:0 quad:1 qquad:2 enspace:0.5").set(" ", "0.3");

const STYLES = named(`
  mathbf:bold boldsymbol:bold bm:bold textbf:bold mathrm:upright operatorname:upright mathsf:upright
  mathtt:upright mathbb:double mathcal:plain mathscr:plain mathfrak:plain mathit:plain boxed:boxed`);

const DOUBLE_STRUCK = named("C:ℂ E:𝔼 F:𝔽 N:ℕ P:ℙ Q:ℚ R:ℝ Z:ℤ");

const FENCES = named("pmatrix:() bmatrix:[] Bmatrix:{} vmatrix:|| Vmatrix:‖‖ cases:{");

const FUNCTION_NAME = /^((arc)?(sin|cos|tan|cot|sec|csc)h?|log|ln|lg|exp|det|dim|deg|arg|gcd|lcm|ker|min|max|sup|inf|lim(sup|inf)?|Pr)$/;
const NO_EFFECT = /^((display|text|script)style|(no)?limits|[bB]igg?[lrm]?|middle|hline|nonumber|allowbreak|rm|bf|it)$/;
