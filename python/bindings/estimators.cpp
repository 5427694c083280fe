#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "facespace/base/memory.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/subspace/decomposition.hpp"
#include "facespace/subspace/streaming.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

using ClassNames = std::vector<std::string>;

/// Calls `function` with a float if `single`, and else with a double.
template <class Function>
nb::object with_precision(bool single, Function function) {
  return single ? function(float{}) : function(double{});
}

/// Mean, basis and eigenvalues.
template <class Real>
nb::tuple to_python(const Subspace<Real>& subspace) {
  const Samples basis(subspace.basis(), std::make_shared<Subspace<Real>>(subspace));
  return nb::make_tuple(to_numpy(subspace.mean()), to_numpy(basis), to_numpy(subspace.eigenvalues()));
}

/// A subspace on the memory of `basis`.
template <class Real>
Subspace<Real> borrow_subspace(const Vector<double>& mean, const Array& basis) {
  return {std::vector(mean.data(), mean.data() + mean.size()),
          Samples(borrow_rows(basis), std::make_shared<Array>(basis)), std::vector<double>(basis.shape(0))};
}

template <class Real>
nb::tuple to_python(const Pca<Real>& found) {
  return nb::make_tuple(to_python(found.subspace), found.total_variance);
}

template <class Real>
nb::tuple to_python(const Lda<Real>& found, const Samples& means, std::span<const double> sizes) {
  return nb::make_tuple(to_python(found.subspace), to_numpy(means), to_numpy(sizes), found.within_class_variation);
}

/// The same with the statistics' classes, in the order of `names`.
template <class Real>
nb::tuple to_python(const Lda<Real>& found, const Statistics& statistics, const ClassNames& names) {
  std::vector<std::size_t> order;
  std::vector<double> sizes;
  for (const std::string& name : names) {
    order.push_back(std::ranges::lower_bound(statistics.names(), name) - statistics.names().begin());
    sizes.push_back(statistics.sizes()[order.back()]);
  }
  return to_python(found, select_rows(statistics.means(), order), sizes);
}

/// `rows` has a length and a method read(first, count), and must outlive the source.
RowSource row_source_of(nb::handle rows) {
  return {nb::len(rows), [rows](std::size_t first, std::size_t count) {
            const nb::gil_scoped_acquire locked;
            const auto batch = std::make_shared<Array>(nb::cast<Array>(rows.attr("read")(first, count)));
            return Samples(borrow_rows(*batch), batch);
          }};
}

LdaOptions lda_options_of(std::optional<double> shrinkage, const std::string& weights) {
  LdaOptions options{.shrinkage = shrinkage};
  Option("class_weights", "W", options.weights, "").set(weights);
  return options;
}

Statistics statistics_of(nb::handle samples, const ClassNames& names,
                         const std::optional<Vector<std::uint32_t>>& of_row) {
  const Classes classes{names, of_row ? span_of(*of_row) : std::span<const std::uint32_t>()};
  if (nb::hasattr(samples, "read")) {
    const RowSource rows = row_source_of(samples);
    return unlocked([&] { return Statistics::streamed(rows, classes); });
  }
  const auto array = nb::cast<Array>(samples);
  return unlocked([&] { return Statistics::of(narrowed(borrow_rows(array)), classes); });
}

nb::object solve_pca(const Statistics& statistics, bool single, std::optional<std::size_t> components,
                     std::optional<double> variance) {
  return with_precision(single, [&]<class Real>(Real /*type*/) -> nb::object {
    return to_python(unlocked([&] { return statistics.pca<Real>({components, variance}); }));
  });
}

nb::object solve_lda(const Statistics& statistics, const ClassNames& names, bool single,
                     std::optional<double> shrinkage, const std::string& weights) {
  const LdaOptions options = lda_options_of(shrinkage, weights);
  return with_precision(single, [&]<class Real>(Real /*type*/) -> nb::object {
    return to_python(unlocked([&] { return statistics.lda<Real>(options); }), statistics, names);
  });
}

nb::object streamed_pca(nb::handle rows, bool single, std::optional<std::size_t> components,
                        std::optional<double> variance) {
  const RowSource samples = row_source_of(rows);
  return with_precision(single, [&]<class Real>(Real /*type*/) -> nb::object {
    const auto found = unlocked([&] { return stream_pca<Real>(samples, {components, variance}); });
    return nb::make_tuple(to_python(found.fit), found.statistics);
  });
}

nb::object streamed_lda(nb::handle rows, const ClassNames& names, const Vector<std::uint32_t>& of_row, bool single,
                        std::optional<double> shrinkage, const std::string& weights) {
  const RowSource samples = row_source_of(rows);
  const LdaOptions options = lda_options_of(shrinkage, weights);
  const std::span<const std::uint32_t> classes = span_of(of_row);
  return with_precision(single, [&]<class Real>(Real /*type*/) -> nb::object {
    const auto found = unlocked([&] { return stream_lda<Real>(samples, classes, options, names); });
    if (found.statistics) return nb::make_tuple(to_python(found.fit, *found.statistics, names), found.statistics);
    const std::vector<double> sizes = class_sizes(classes, samples.rows());
    const Samples means =
        unlocked([&] { return class_means(samples.in_batches_of(std::min(memory_left() / 8, 8e6)), classes, sizes); });
    return nb::make_tuple(to_python(found.fit, means, sizes), nb::none());
  });
}

using StatisticsState = std::pair<nb::dict, std::map<std::string, std::vector<std::string>>>;

StatisticsState state_of(const Archive& archive) {
  nb::dict arrays;
  for (const auto& [name, array] : archive.all_arrays()) arrays[name.c_str()] = to_numpy(array);
  return {arrays, archive.all_texts()};
}

void restore_statistics(Statistics& place, const StatisticsState& state) {
  Archive archive;
  for (const auto [name, value] : state.first) {
    const auto array = std::make_shared<Array>(nb::cast<Array>(value));
    archive.put(nb::cast<std::string>(name), {borrow_rows(*array), array});
  }
  for (const auto& [name, texts] : state.second) archive.put_texts(name, texts);
  new (&place) Statistics(Statistics::from_archive(archive));
}

/// A budget that Python can end at a time of its choosing.
struct OpenBudget {
  explicit OpenBudget(const nb::dict& options) : budget(parse_options<MemoryOptions>(options)) {}
  std::optional<MemoryBudget> budget;
};

nb::object project(const Array& array, const Vector<double>& mean, const Array& basis) {
  const Samples samples = borrow_rows(array);
  return with_precision(basis.dtype() == nb::dtype<float>(), [&]<class Real>(Real /*type*/) {
    const Subspace<Real> subspace = borrow_subspace<Real>(mean, basis);
    return to_numpy(unlocked([&] { return subspace.project(samples); }));
  });
}

nb::object reconstruct(const Array& array, const Vector<double>& mean, const Array& basis) {
  const Samples coefficients = borrow_rows(array);
  return with_precision(basis.dtype() == nb::dtype<float>(), [&]<class Real>(Real /*type*/) {
    const Subspace<Real> subspace = borrow_subspace<Real>(mean, basis);
    return to_numpy(unlocked([&] { return subspace.reconstruct(coefficients.to<Real>()); }));
  });
}

}  // namespace

void bind_estimators(nb::module_& module) {
  nb::class_<OpenBudget>(module, "MemoryBudget").def(nb::init<const nb::dict&>()).def("close", [](OpenBudget& open) {
    open.budget.reset();
  });
  nb::class_<Statistics>(module, "Statistics")
      .def_static("of", statistics_of, nb::arg("samples"), nb::arg("names") = ClassNames(),
                  nb::arg("classes") = nb::none())
      .def("merged", [](const Statistics& a, const Statistics& b) { return unlocked([&] { return a.merged(b); }); })
      .def("compacted", [](const Statistics& a, double share) { return unlocked([&] { return a.compacted(share); }); })
      .def("count", &Statistics::count)
      .def("loss", [](const Statistics& a) { return std::pair(a.loss().within, a.loss().between); })
      .def("pca", solve_pca, nb::arg(), nb::arg().none(), nb::arg().none())
      .def("lda", solve_lda, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("state_with_samples", [](const Statistics& a) { return state_of(a.to_archive_with_samples()); })
      .def("__getstate__", [](const Statistics& a) { return state_of(unlocked([&] { return a.to_archive(); })); })
      .def("__setstate__", restore_statistics);
  module.def("stream_pca", streamed_pca, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("stream_lda", streamed_lda, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("project", project);
  module.def("reconstruct", reconstruct);
}

}  // namespace facespace::python
