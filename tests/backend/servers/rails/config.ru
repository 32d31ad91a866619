require "action_controller/railtie"

class Shop < Rails::Application
  config.root = __dir__
  config.eager_load = false
  config.secret_key_base = "sample"
  config.consider_all_requests_local = true
  config.logger = ActiveSupport::Logger.new($stdout)
  routes.append { post "/share" => "notes#share" }
end

run Shop.initialize!
