#include "facespace/recognize/shares.hpp"

#include "facespace/base/error.hpp"
#include "facespace/recognize/editing.hpp"
#include "facespace/recognize/photos.hpp"
#include "facespace/recognize/storage.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"
#include "facespace/store/model_file.hpp"

namespace facespace {
namespace {

std::shared_ptr<Model> read_share(std::string_view bytes) {
  const Archive archive = archive_from_bytes(bytes);
  std::shared_ptr<Model> share = get_untrained(archive);
  Archive::expect(share->gallery.has_crops(), "gallery.crops");
  share->notes = archive.texts("notes");
  return share;
}

std::shared_ptr<const KeptSums> read_sums(std::string_view bytes) {
  return bytes.empty() ? nullptr : KeptSums::load(archive_from_bytes(bytes));
}

std::string write_sums(const std::shared_ptr<const KeptSums>& sums) {
  if (!sums) return {};
  Archive archive;
  sums->save(archive);
  return archive_to_bytes(archive);
}

std::shared_ptr<Model> join_shares(std::span<const std::string_view> shares) {
  const std::shared_ptr<Model> first = read_share(shares.front());
  std::vector<Selection> selections{all_rows(*first, false)};
  for (const std::string_view bytes : shares.subspan(1)) {
    const std::shared_ptr<const Model> share = read_share(bytes);
    require_alike(*first, *share, "shares",
                  "each chooses by its own images, so give all the same --size and --treat-as");
    selections.push_back(all_rows(*share, false));
    for (const std::string& note : share->notes) {
      if (std::ranges::count(first->notes, note) == 0) first->notes.push_back(note);
    }
  }
  std::shared_ptr<Model> all = with_rows(*first, selections);
  all->notes = first->notes;
  return all;
}

}  // namespace

PreparedShare prepare_share(const Collection& images, const TrainOptions& options) {
  options.validate();
  Model share{.options = options};
  share.gallery = gallery_for_training(images, share.options, share.notes);
  if (!share.gallery.has_crops()) throw DataError("a share has no images; leave it out");
  share.options = resolve(share.options, share.gallery.layout());
  share.vectors = share.gallery.crops();
  Archive archive;
  put_untrained(archive, share);
  archive.put_texts("notes", share.notes);
  return {archive_to_bytes(archive), share.gallery.size()};
}

std::string sum_share(std::string_view share, std::size_t total) {
  const std::shared_ptr<const Model> model = read_share(share);
  if (steps_of(model->options).empty()) return {};
  return write_sums(partial_sums(model->training_set().samples, total));
}

std::string add_sums(std::string_view a, std::string_view b) {
  const std::shared_ptr<const KeptSums> first = read_sums(a);
  const std::shared_ptr<const KeptSums> second = read_sums(b);
  if (!first || !second) return std::string(first ? a : b);
  if (first->triangle.rows() != second->triangle.rows()) {
    throw ModelError("the shares differ in image size; each chooses by its own images, so give all the same --size");
  }
  return write_sums(added_up(*first, *second));
}

Recognizer train_on_shares(std::span<const std::string_view> shares, std::string_view sums) {
  if (shares.empty()) throw DataError("there are no shares to train on");
  const std::shared_ptr<const Model> all = join_shares(shares);
  return Recognizer(train_model(all->gallery, all->options, all->notes, Purpose::deciding, read_sums(sums)));
}

}  // namespace facespace
