// The page around the parts, and the verdict.
#include <fmt/format.h>

#include "exchange/report/sections.hpp"
#include "files/markup.hpp"
#include "tenon/files/bytes.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon::report {
namespace {

using verify::Status;

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 75rem; margin: 2rem auto;
       padding: 0 1rem }
h1 { font-size: 1.4rem } h2 { font-size: 1.15rem; margin-top: 2.2rem }
h1, p { overflow-wrap: anywhere }
body > svg, .beside > svg { max-width: 100%; height: auto }
table { border-spacing: 0; font-size: 13px; font-variant-numeric: tabular-nums }
td, th { height: 24px; line-height: 20px; padding: 0 .6rem; text-align: left; white-space: nowrap; max-width: 24rem;
         overflow: hidden; text-overflow: ellipsis }
tr:nth-child(even) { background: #f4f4f4 } tr:target { background: #ffe9a8 }
.number { text-align: right }
.beside, .graph { display: flex; align-items: flex-start; overflow-x: auto } .beside { flex-wrap: wrap; gap: 1rem }
.graph > svg { flex: none }
span { padding: .1rem .5rem; border-radius: .2rem }
.proved { fill: #8fd0f0; background: #8fd0f0 } .refuted { fill: #f08a4b; background: #f08a4b }
.open { fill: #ccc; background: #ccc } path[class] { stroke: #fff; stroke-width: .6 }
</style>
)";

std::string listed(const Array& array) {
    constexpr std::size_t most = 100;
    const std::span shown{array.data<float>(), std::min(array.size(), most)};
    return fmt::format("<code>[{}{}]</code>", fmt::join(shown, ", "), array.size() > most ? ", …" : "");
}

std::string verdict_section(const verify::Verdict<>& verdict) {
    if (verdict.status == Status::holds) {
        return R"(<p><span class="proved">The property holds</span> for the exact network and for its float32 )"
               "executions.</p>\n";
    }
    if (verdict.status == Status::violated) {
        return fmt::format(
            "<p><span class=\"refuted\">The property is violated.</span></p>\n<p>The input {}<br>gives {}</p>\n",
            listed(*verdict.counterexample), listed(*verdict.outputs));
    }
    return R"(<p><span class="open">The property is not decided:</span> )" + files::escaped(verdict.reason) + "</p>\n";
}

}  // namespace

Status write(const Program& program, const verify::Property& property, const Path& path, const Options& options) {
    const StandardArithmetic standard;
    if (const auto& pair = options.inputs;
        pair && ((*pair)[0] == (*pair)[1] || std::ranges::max(*pair) >= property.inputs))
        fail(fmt::format("the map takes two different inputs below {}, not {}", property.inputs,
                         fmt::join(*pair, " and ")));
    if (property.regions.empty()) fail("no input meets the property's bounds");
    verify::Prover prover{program, {.timeout = options.timeout, .backend = options.backend}};
    const verify::Verdict<> verdict = prover(property);

    const Subject subject{program, property, verify::hull(verify::boxes_of(property, program)), options};
    std::string page = fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", head, files::escaped(options.title));
    page += verdict_section(verdict);
    page += map_section(subject, prover, verdict);
    page += widths_section(subject);
    page += graph_section(subject);
    files::write_bytes(path, page + "</html>\n");
    return verdict.status;
}

}  // namespace tenon::report
