class NotesController < ActionController::Base
  def share
    render plain: params[:user].email # share
  end
end
