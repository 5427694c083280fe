#include "facespace/recognize/shares.hpp"

#include <nanobind/stl/vector.h>

#include "support.hpp"

namespace facespace::python {

void bind_shares(nb::module_& module) {
  module.def("prepare_share", [](const Input& input, const nb::dict& texts) {
    const auto options = parse_options<TrainOptions>(texts);
    const PreparedShare share = unlocked([&] { return prepare_share(input.collection, options); });
    return nb::make_tuple(to_bytes(share.bytes), share.images);
  });
  module.def("sum_share", [](const nb::bytes& share, std::size_t total) {
    return to_bytes(unlocked([total, view = view_of(share)] { return sum_share(view, total); }));
  });
  module.def("add_sums", [](const nb::bytes& a, const nb::bytes& b) {
    return to_bytes(unlocked([first = view_of(a), second = view_of(b)] { return add_sums(first, second); }));
  });
  module.def("train_on_shares", [](const std::vector<nb::bytes>& shares, const nb::bytes& sums) {
    std::vector<std::string_view> views(shares.size());
    std::ranges::transform(shares, views.begin(), view_of);
    return unlocked([&views, summed = view_of(sums)] { return train_on_shares(views, summed); });
  });
}

}  // namespace facespace::python
